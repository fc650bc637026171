"""The neural virtual machine: its description, its codes, and its two engines."""
