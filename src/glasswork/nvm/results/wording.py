"""A learned program in words: its heading, and what to do next."""

from collections.abc import Mapping

from glasswork.nvm.results.evidence import Question, Suggestion, Verdict

_MORE = "More examples are needed, or else the rule is not one that the search can find."
_AFTER_A_MISS = (
    "What to try: check that the examples were read as you meant, add a few very short ones, "
    "allow mistakes with --errors N, raise --time-limit, or write a step of the rule yourself and "
    "pass it with --using."
)


def title(fits: bool, verdict: Verdict) -> str:
    """What the search came to, if it has a program to show."""
    if not fits:
        return "No program fits; this one comes closest"
    if verdict.memorises:
        return "No rule was shown: this program may only memorise the examples"
    return "A program that fits"


def ending(cut: str | None, given_up: Mapping[str, str]) -> list[str]:
    """Why the search ended, and why each learner that is given found no fit."""
    cause = "The time limit" if cut == "time limit" else "An interrupt"
    notes = [f"{cause} cut the search short, so another run may give another program."] * bool(cut)
    reasons = "\n".join(f"{name}: {why}." for name, why in given_up.items())
    return notes + [reasons] * bool(reasons)


def advice(
    fits: bool, verdict: Verdict, question: Question | None, suggestion: Suggestion | None
) -> list[str]:
    """What to try, if anything is left to do."""
    if suggestion:
        return [str(suggestion)]
    if question and verdict.trust == "high":
        return ["To rule out that less likely program too, add the answer and learn again."]
    if question:
        return ["To settle the question, add its answer to the examples and learn again."]
    return [_MORE] * verdict.memorises if fits else [_AFTER_A_MISS]
