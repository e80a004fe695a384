"""What the READMEs, codebooks and sidecars on a drive say about its fields."""
