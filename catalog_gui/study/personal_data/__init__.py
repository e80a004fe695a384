"""Personal data: what a study finds, and the register of it."""
