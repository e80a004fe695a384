"""The page on which patterns are written and tested."""
