"""Series whose paths differ in one place and whose columns are alike: one dataset, several, or a question."""
