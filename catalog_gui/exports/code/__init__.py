"""Python code that loads a dataset."""
