"""State-and-rule programs, and their text."""
