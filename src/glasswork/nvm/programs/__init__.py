"""Finite-state programs: their text form, and their way into controller weights."""
