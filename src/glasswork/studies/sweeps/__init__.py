"""A grid of settings and seeds: reading it, and running the trials that are still missing."""
