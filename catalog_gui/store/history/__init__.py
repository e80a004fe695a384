"""What changed from scan to scan."""
