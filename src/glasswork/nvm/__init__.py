"""Learn readable programs, and run them on a neural machine."""
