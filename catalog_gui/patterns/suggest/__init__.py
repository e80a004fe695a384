"""Writes an expression for some paths."""
