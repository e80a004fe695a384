"""Patterns by clicks: what each part of a sample path is, to an expression and back."""
