"""What a path says: its words, dates, ids and partitions."""
