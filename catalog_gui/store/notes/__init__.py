"""The steward's notes."""
