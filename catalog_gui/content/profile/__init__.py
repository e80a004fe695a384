"""Statistics of each column."""
