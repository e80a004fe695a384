"""What the rows of a whole catalog can tell."""
