"""What a column of text holds, and its values in Arrow."""
