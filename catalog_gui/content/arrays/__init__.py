"""Arrow arrays as text, and in wider types."""
