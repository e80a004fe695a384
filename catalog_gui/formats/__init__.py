"""One module for each format: an open file in, tables or rows out."""
