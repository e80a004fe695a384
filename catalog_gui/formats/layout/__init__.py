"""Where a table lies in a grid of cells, and what its columns are called."""
