"""Argument parsing and printing. Commands import their part when run, so that --help is quick."""
