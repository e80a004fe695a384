"""Names for the datasets that `auto` finds."""
