"""What needs the steward: failed checks, questions and findings."""
