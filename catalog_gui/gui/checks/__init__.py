"""The checks of feeds in the window: running them, the Checks tab, and the alarm."""
