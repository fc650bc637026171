"""The text learner as the portfolio sees it."""

from collections.abc import Iterator

from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work


def learn(request: Request) -> Iterator[Found | Work]:
    """Gives up on examples of symbols before it imports the search."""
    if not request.style.text:
        raise GaveUp("the examples were not read as text (see --symbols text)")
    from glasswork.nvm.synthesis.text import learner

    yield from learner.learn(request)
