"""Published experiments, one module each, and sweeps."""
