"""Frozen values, and the errors that carry a sentence for the user."""
