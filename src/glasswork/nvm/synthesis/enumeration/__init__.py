"""The typed search: bottom-up enumeration into banks, and witness functions from the top down."""
