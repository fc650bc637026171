"""A trained controller with its machine as plain matrices: to run at length, and to take away."""
