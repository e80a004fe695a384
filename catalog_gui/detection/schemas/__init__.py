"""Compares and merges schemas."""
