"""Witness functions: from the values that a term must have, to those that its arguments must have.

Each takes a `Goal` and yields terms. Some of those may be wrong, since the solver checks them all.
"""
