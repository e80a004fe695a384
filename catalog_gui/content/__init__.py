"""What is in a dataset's rows: preview, profile, sensitive columns and extracts."""
