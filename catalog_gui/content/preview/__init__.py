"""Rows for the screen."""
