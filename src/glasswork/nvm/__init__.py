"""Learn a readable program from examples, and run it on a purely neural virtual machine.

The machine is that of Katz, Gupta and Reggia, "Reinforcement-based Program Induction in a Neural
Virtual Machine". Its own training method is in `glasswork.nvm.training`.
"""

from glasswork.nvm.example_files import read_examples
from glasswork.nvm.learning import Interrupted, learn
from glasswork.nvm.loading import load
from glasswork.nvm.machine.description import Layer, Machine, Pathway
from glasswork.nvm.model import Model

__all__ = [
    "Interrupted",
    "Layer",
    "Machine",
    "Model",
    "Pathway",
    "learn",
    "load",
    "read_examples",
]
