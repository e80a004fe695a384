"""The catalog file: scans, identity, notes, history, changes and search."""
