"""Each study of the NVM-RL paper reports a failed claim when its method is broken."""

from functools import cache
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from glasswork import nvm
from glasswork.studies.catalogue import Request, reproduce
from glasswork.studies.nvm import _trials, nvm_lengths, nvm_table_1
from glasswork.studies.nvm.nvm_figure_7 import collapses


def verdict(findings, words):
    [claim] = [claim for claim in findings.claims if words in claim.claim]
    return claim.holds


@cache
def untrained():
    """The learner with a rate of 0. To spare compiling, this one run stands in for every task."""
    return nvm.train("swap", trials=4, epochs=200, episodes=400, rate=0, variance=0.5)


@pytest.fixture
def broken_learner(monkeypatch):
    monkeypatch.setattr(_trials, "train", lambda *_, **__: untrained())


@pytest.mark.usefixtures("broken_learner")
@pytest.mark.parametrize(
    ("figure", "words"),
    [
        (1, "Every trial ends above"),
        (2, "At T = 4"),
        (3, "At epoch 200"),
        (4, "max: most trials"),
        (5, "Most trials end within 0.1 of 0.5"),
        (6, "Some trial ends above"),
        (7, "D falls below"),
        (8, "Larger changes"),
    ],
)
def test_a_learner_that_learns_nothing_fails_a_claim(figure, words):
    assert verdict(reproduce(f"nvm-figure-{figure}", Request(full=True)), words) is False


@pytest.mark.usefixtures("broken_learner")
def test_the_quick_size_leaves_counts_of_rare_successes_unchecked():
    assert {claim.holds for claim in reproduce("nvm-figure-6", Request()).claims} == {None}


def test_the_papers_learner_solves_swap_in_every_trial():
    assert verdict(reproduce("nvm-figure-1", Request()), "Every trial ends above") is True


def test_figure_7_needs_both_transitions_to_be_rapid_and_together():
    epochs = np.arange(500)
    jump, slope = (epochs >= 200).astype(float), epochs / 499
    rewards = np.array([jump, jump, jump, jump, slope])
    variance = np.array([1 - jump, np.ones(500), epochs < 400, epochs < 20, 1 - jump])
    assert collapses(rewards, variance).tolist() == [True, False, False, False]


def test_table_1_fails_a_trial_that_is_slower_or_larger_than_published(monkeypatch):
    def wasteful(task, *, progress, **_):
        for done in (0.5, 1):
            progress(done, "")

    memory = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=0.3e9))
    monkeypatch.setattr(nvm_table_1, "train", wasteful)
    monkeypatch.setattr(nvm_table_1, "time", SimpleNamespace(perf_counter=count(0, 10).__next__))
    monkeypatch.setattr(nvm_table_1, "psutil", SimpleNamespace(Process=lambda: memory))
    monkeypatch.setattr(nvm_table_1, "run_locally", lambda work, jobs, _: [(0, work(*jobs))])
    findings = reproduce("nvm-table-1", Request())
    expected = {"swap": [False, False], "echo": [True, False], "reverse": [None, True]}
    for task, verdicts in expected.items():
        assert [c.holds for c in findings.claims if c.claim.startswith(f"{task}:")] == verdicts


def test_table_1_measures_a_process_of_its_own(monkeypatch):
    monkeypatch.setattr(nvm_table_1, "_PUBLISHED", {"swap": nvm_table_1._PUBLISHED["swap"]})
    ballast = np.ones(75_000_000)  # 0.6 GB, which a new process must not count as its own.
    seconds, gigabytes = (claim.measured for claim in reproduce("nvm-table-1", Request()).claims)
    assert seconds > 0 and 0.05 < gigabytes < ballast.nbytes / 1e9


def test_the_length_study_fails_a_controller_that_only_knows_short_inputs(monkeypatch):
    short = nvm.compile("def program(x: list): return x[:5][::-1]")
    right = nvm.compile("def program(x: list): return x[::-1]")
    monkeypatch.setattr(nvm_lengths, "LENGTHS", (2, 6))
    monkeypatch.setattr(nvm_lengths, "_trained", lambda *_: (right, short))
    assert verdict(reproduce("nvm-lengths", Request()), "reverse") is False
    monkeypatch.setattr(nvm_lengths, "_trained", lambda *_: (short, right))
    assert verdict(reproduce("nvm-lengths", Request()), "reverse") is True
