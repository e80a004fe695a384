"""One dataset's page, with a module or folder for each tab."""
