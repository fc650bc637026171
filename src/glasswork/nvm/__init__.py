"""Learn a readable program from examples, and run it on a purely neural virtual machine.

The machine is that of Katz, Gupta and Reggia, "Reinforcement-based Program Induction in a Neural
Virtual Machine". `train` is its own method of training.
"""

from glasswork.nvm import training as training
from glasswork.nvm.compiler.source_trace import SourceTrace
from glasswork.nvm.distilling import distil
from glasswork.nvm.examples.files import read_examples
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.filling.frames import fill
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.learning import learn
from glasswork.nvm.loading import compile, load
from glasswork.nvm.machine.description import Layer, Machine, Pathway
from glasswork.nvm.reinforce.tasks import Clock, Task, paper_task
from glasswork.nvm.reinforce.trials.interface import train
from glasswork.nvm.reinforce.trials.lengths import length_test
from glasswork.nvm.reinforce.trials.model import TrainedModel
from glasswork.nvm.reinforce.trials.results import Training
from glasswork.nvm.results.interrupted import Interrupted
from glasswork.nvm.results.model import Model
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.rules.program import Program
from glasswork.nvm.rules.trace import Trace

__all__ = [
    "Clock",
    "Examples",
    "Interrupted",
    "Layer",
    "Machine",
    "Model",
    "Pathway",
    "Program",
    "ProgramModel",
    "PythonProgram",
    "SourceTrace",
    "Task",
    "Trace",
    "TrainedModel",
    "Training",
    "compile",
    "distil",
    "fill",
    "learn",
    "length_test",
    "load",
    "paper_task",
    "read_examples",
    "train",
]
