"""Lists a root and reads its files: the pool, progress and cancellation."""
