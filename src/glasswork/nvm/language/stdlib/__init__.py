"""The parts of Python's standard library that a program may import, written in the language.

These files are read as text, and both engines run that. `names.NATIVE` lists the other members.
"""
