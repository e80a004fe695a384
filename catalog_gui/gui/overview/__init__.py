"""Many datasets at a glance."""
