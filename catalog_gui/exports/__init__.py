"""One module or folder for each target, and what they share."""
