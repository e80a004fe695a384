"""What needs the steward: questions to answer and findings to look at."""
