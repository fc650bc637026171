"""Plots of the results of `lmdp`."""

from matplotlib.figure import Figure

from glasswork import lmdp
from glasswork.core.results import Result
from glasswork.report.lmdp import checks, fits, inference, minds, plans, subtasks

__all__ = ["figures"]


def figures(result: Result) -> dict[str, Figure]:
    """The plots of a result.

    Args:
        result: Anything that `lmdp.load` can open.

    Returns:
        Matplotlib figures, by a name that suits a file.

    Examples:
        >>> from glasswork.report.lmdp import figures
        >>> list(figures(lmdp.solve(lmdp.hanoi(2), "33")))
        ['cost_to_go']
    """
    match result:
        case lmdp.Plan():
            return {"cost_to_go": plans.plan_figure(result)}
        case lmdp.Basis():
            return {"cost_to_go": plans.basis_figure(result)}
        case lmdp.Desires():
            return inference.goal_figures(result)
        case lmdp.Physics():
            return {"physics": inference.physics(result)}
        case lmdp.Fit():
            return fits.figures(result)
        case lmdp.Recovery():
            drawn = {"parameters": checks.recovered(result)} if len(result.truth) else {}
            return drawn | {"models": checks.winners(result)}
        case lmdp.RouteChoice():
            return {"estimates": checks.coefficients(result), "flows": checks.flows(result)}
        case lmdp.Beliefs():
            return {"beliefs": minds.beliefs(result)}
        case lmdp.Hierarchy():
            return {"subtasks": subtasks.layers(result)}
        case lmdp.Reasoning():
            return {"actors": minds.actors(result), "observers": minds.observers(result)}
        case lmdp.Roles():
            return {"roles": minds.roles(result)}
    return {}
