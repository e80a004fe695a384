"""Keys and joins: the list, the diagram, and adding one by hand."""
