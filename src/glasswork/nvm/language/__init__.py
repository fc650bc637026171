"""The language of programs: a subset of Python, with its checks, symbolic engine and library."""
