"""Where bytes come from: local disk, object stores, archives and compression."""
