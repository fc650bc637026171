"""Linearly solvable control."""
