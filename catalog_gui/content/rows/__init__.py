"""A dataset's rows as one stream."""
