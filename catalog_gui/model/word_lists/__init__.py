"""Words that readers and grouping both need to know."""
