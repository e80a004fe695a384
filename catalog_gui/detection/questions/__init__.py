"""What is asked where the evidence is open, and what each answer changes."""
