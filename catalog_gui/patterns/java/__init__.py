"""Java's dialect of regular expressions."""
