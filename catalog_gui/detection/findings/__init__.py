"""Facts about the datasets that a steward should know."""
