"""Where bytes come from: local disk, S3, archives and compression."""
