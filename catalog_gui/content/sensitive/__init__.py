"""Which columns to mask."""
