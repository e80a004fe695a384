"""The dialog that edits classifiers."""
