"""Turns the steward's corrections into settings."""
