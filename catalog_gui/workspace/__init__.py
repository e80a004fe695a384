"""What a steward does, for the window and the command line alike."""
