"""What a steward does with the files' rows."""
