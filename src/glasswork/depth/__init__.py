"""Predict what a deep network learns, and when."""
