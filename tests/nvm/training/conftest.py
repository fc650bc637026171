import pytest

from glasswork import nvm


@pytest.fixture(scope="session")
def reverse():
    """Reverse, solved from all-or-nothing reward."""
    return nvm.train("reverse", learner="tuned")
