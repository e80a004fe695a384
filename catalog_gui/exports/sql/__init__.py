"""Tables and views for SQL engines."""
