"""Ways to get from examples to a program or a controller."""
