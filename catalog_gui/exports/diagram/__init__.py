"""A picture of datasets and the joins between them."""
