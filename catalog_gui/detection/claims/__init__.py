"""What takes files before a strategy does: tables' logs, patterns and rules."""
