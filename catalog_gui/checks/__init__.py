"""Judges each new delivery of a feed against those before it, and against the steward's checks."""
