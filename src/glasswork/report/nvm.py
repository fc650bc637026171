"""Plots for the results of `nvm`."""

from matplotlib.figure import Figure

from glasswork.core.results import Result
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.automata.source import automaton_in
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.report.automata import draw


def figures(result: Result) -> dict[str, Figure]:
    """The plots of a training or a trained controller. Among programs, only automata have one."""
    if isinstance(result, ProgramModel):
        program = result.program
        automaton = automaton_in(program.source) if isinstance(program, PythonProgram) else None
        return {"automaton": draw(automaton)} if automaton else {}
    from glasswork.report import training

    return training.figures(result)
