"""One module or folder for each dialog."""
