"""The tree, and the pages beside it."""
