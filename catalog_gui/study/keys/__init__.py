"""Primary keys, and the joins between datasets."""
