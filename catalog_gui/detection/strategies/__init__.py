"""The ways to group the files that nothing has claimed."""
