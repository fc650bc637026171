"""Its classes are built in: see `builtins/containers.py`."""
