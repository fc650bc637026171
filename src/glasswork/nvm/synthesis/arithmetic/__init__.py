"""Strings of digits read as whole numbers, in any base and either order, for the typed search."""
