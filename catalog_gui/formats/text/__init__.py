"""Bytes to text, and the part of it that a scan looks at."""
