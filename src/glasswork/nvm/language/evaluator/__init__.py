"""The symbolic engine for the language: a checked syntax tree, turned into closures.

It shares no pass with the compiler after the syntax tree, and uses Python's own operators and
built-ins on values whose types have been checked. It bounds the steps, the memory and the size of
numbers.
"""

from glasswork.nvm.language.evaluator.expressions import Frame
from glasswork.nvm.language.evaluator.statements import Evaluator, Watcher

__all__ = ["Evaluator", "Frame", "Watcher"]
