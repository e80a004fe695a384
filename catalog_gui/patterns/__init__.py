"""Filename expressions: qualifiers, the Java dialect, matching and suggesting."""
