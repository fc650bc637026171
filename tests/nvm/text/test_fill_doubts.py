"""`nvm fill` leaves a cell empty where the typed rows leave its value open, and only there."""

from random import Random

import pytest

from glasswork.nvm.filling.effects import effects_of
from glasswork.nvm.filling.ties import ties
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.steps import joined
from glasswork.nvm.terms.operations import cutting
from glasswork.nvm.terms.operations.decimals import BELOW, MINUS, READ_PLAIN, TIMES
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Constant, Variable, call

MARKS = {"95": "pass", "80": "pass", "30": "fail", "10": "fail", "72": "pass", "20": "fail"}
NAMES = {"Lovelace": "Dr Lovelace", "turing": "Dr Turing", "Hopper": "Dr Hopper"}
CODES = {"Ann Lee": "ALE", "Bob Stone": "BST", "Cara Diaz": "CDI"}
SIZES = {"2": "low", "7": "low", "9": "low", "31": "mid", "44": "mid", "58": "mid"}
SIZES |= {"210": "high", "340": "high", "520": "high"}
JOBS = {  # The typed rows, and what each other row should get.
    "a threshold": (
        MARKS,
        {"5": "fail", "30.0": "fail", "72.0": "pass", "99": "pass"}
        | dict.fromkeys(["30.5", "31", "41", "49", "70", "71"], ""),
    ),
    "a threshold that is settled": (
        MARKS | {"39": "fail", "40": "pass"},
        {"31": "fail", "41": "pass", "71": "pass"},
    ),
    "two thresholds": (
        SIZES,
        {"8": "low", "10": "", "30": "", "50": "mid", "59": "", "205": "", "999": "high"},
    ),
    "a sign": (
        {"-12": "frost", "-7": "frost", "-30": "frost", "15": "mild", "8": "mild", "21": "mild"},
        {"-9": "frost", "-2": "", "3": "", "10": "mild"},
    ),
    "an hour": (
        dict.fromkeys(["2024-03-05 07:15", "2023-11-21 09:40", "2024-07-17 08:05"], "early")
        | dict.fromkeys(["2024-03-06 15:20", "2023-11-22 19:45", "2024-07-16 21:10"], "late"),
        {"2024-01-09 06:30": "early", "2024-01-09 10:30": "", "2024-01-09 14:30": ""}
        | {"2024-01-09 16:30": "late"},
    ),
    "a century": (
        {"14.03.21": "2021-03-14", "25.12.85": "1985-12-25", "19.11.97": "1997-11-19"},
        {"17.05.11": "2011-05-17", "17.05.24": "", "17.05.80": "", "17.05.90": "1990-05-17"},
    ),
    "another century": (
        {"14.03.21": "2021-03-14", "25.12.55": "1955-12-25", "19.11.97": "1997-11-19"},
        {"17.05.11": "2011-05-17", "17.05.24": "", "17.05.53": "", "17.05.60": "1960-05-17"},
    ),
    "capitals": (
        NAMES,
        {"noether": "Dr Noether", "Galois": "Dr Galois"}
        | dict.fromkeys(["McDonald", "DiCaprio", "IBM", "von Neumann", "d'Arc"], ""),
    ),
    "capitals that are shown": (
        NAMES | {"GAUSS": "Dr Gauss"},
        {"EULER": "Dr Euler", "McDonald": ""},
    ),
    "capitals of each word": (
        {"red fox": "Red Fox", "barn owl": "Barn Owl", "sea otter pup": "Sea Otter Pup"},
        {"roe deer": "Roe Deer", "Wild cat": "Wild Cat", "red McIntosh": "", "BBC owl": ""},
    ),
    "capitals throughout": (
        {"Lovelace": "LOVELACE", "turing": "TURING", "Hopper": "HOPPER"},
        {"McDonald": "MCDONALD", "EULER": "EULER"},
    ),
    "a word": (CODES, {"Mary Ann Evans": "", "Cher": "", "Li Wu": "LWU"}),
    "a word that is settled": (
        CODES | {"John Stuart Mill": "JMI"},
        {"Mary Ann Evans": "MEV", "Cher": "", "Li Wu": "LWU"},
    ),
    "both ends": (
        {"lighthouse": "lig-use", "marigold": "mar-old", "porcupine": "por-ine"},
        {"windmill": "win-ill", "valley": "val-ley", "otter": "", "owl": ""},
    ),
    "an overlap that is shown": (
        {"Ann Lee": "A: Ann", "Bob Stone": "B: Bob", "Cara Diaz": "C: Cara"},
        {"Li Wu": "L: Li"},
    ),
}


def table(*parts):
    rows = [pair for part in parts for pair in part.items()]
    return "given,short\n" + "".join(f"{given},{text}\n" for given, text in rows)


@pytest.mark.parametrize("name", JOBS)
def test_only_what_the_typed_rows_settle_is_filled(fill, tmp_path, name):
    typed, wanted = JOBS[name]
    empty, status = dict.fromkeys(wanted, ""), int("" in wanted.values())
    done, copy = fill(table(typed, empty), "--out", tmp_path / "run")
    assert (done.status, copy) == (status, table(typed, wanted))
    assert ("trust   high" in done.out) == (not status)
    assert fill(table(empty), "--using", tmp_path / "run")[1] == table(wanted)


def test_each_doubt_says_what_is_open(fill):
    done, _ = fill(table(CODES, {"Mary Ann Evans": "", "Cher": ""}), "--json")
    assert [row["why"] for row in done.json["left_empty"]] == [
        "it may be 'MEV' or 'MAN'",
        "'CCH' takes two pieces that overlap, as no typed row does",
    ]
    done, _ = fill(table(NAMES, {"McDonald": ""}), "--json")
    assert "lowers a capital after a small letter" in done.json["left_empty"][0]["why"]


def test_calculations_that_meet_at_a_threshold_leave_no_gap():
    hours, typed = call(READ_PLAIN, Variable("hours")), [("30",), ("35",), ("47",), ("52",)]
    for offset, count in ((40, 0), (25, 2)):
        overtime = call(MINUS, call(TIMES, hours, Constant(2)), Constant(offset))
        term = call(IF, call(BELOW, hours, Constant(40)), hours, overtime)
        outputs = [30, 35, 94 - offset, 104 - offset]
        assert len(ties(term, Problem.of(["hours"], typed, outputs))) == count


@pytest.mark.parametrize("marks", [".,", ",."])
def test_either_decimal_mark_has_the_same_doubts(fill, marks):
    rows = "price;short\n10.00;11.90\n20.00;23.80\n100.00;119.00\n5.50;\n1,200.00;{}\n"
    empty, full = (rows.format(x).translate(str.maketrans(".,", marks)) for x in ("", "1428.00"))
    done, copy = fill(empty, "--json")
    assert copy == full
    assert done.json["left_empty"][0]["why"].startswith(f"it comes to '6{marks[0]}545' unrounded")


def test_a_long_fraction_after_a_comma_is_not_written(fill):
    rows = "qty;price;short\n3;1,25;3,75\n7;4,11;28,77\n2;19,99;39,98\n9;0,35;3,15\n4;8,21;{}\n"
    rows += "0,5;1,25;\n"
    assert fill(rows.format(""))[1] == rows.format("32,84")


CUTS = [(cutting.INITIAL,), (cutting.MIDDLE, 1, 2)]
CUTS += [(cut, 2) for cut in cutting.BY_POSITION if cut is not cutting.MIDDLE]
for index in (0, 1, -1):
    CUTS += [(cutting.WORD, index)]
    CUTS += [
        (cut, "letters" if "kind" in cut.names else "-", index)
        for cut in cutting.BY_LANDMARK
        if cut is not cutting.WORD
    ]


@pytest.mark.parametrize("seed", range(5))
def test_pieces_overlap_if_changing_one_letter_changes_both(seed):
    rng, cell = Random(seed), Variable("cell")

    def piece(text, depth):
        cut, *constants = rng.choice(CUTS)
        term = call(cut, text, *map(Constant, constants))
        return piece(term, depth - 1) if depth else term

    def touched(term, text):
        """The places of the letters that a piece is made of."""
        changed = [text[:k] + text[k].upper() + text[k + 1 :] for k in range(len(text))]
        own, *others = Rows({cell: [text, *changed]}, 1 + len(text)).values(term)
        return {k for k, other in enumerate(others) if other != own}

    texts = ["".join(rng.choices("aab -", k=rng.randint(1, 9))) for _ in range(30)]
    rows, seen = Rows({cell: texts}, len(texts)), set()
    for _ in range(60):
        a, b = piece(cell, rng.randrange(2)), piece(cell, rng.randrange(2))
        if a == b or a == b.arguments[0] or b == a.arguments[0]:
            continue
        found = [k for having in effects_of(joined([a, b]), rows).values() for k in having]
        for k, text in enumerate(texts):
            if (rows.values(a)[k] or "").isalpha():
                seen.add(wanted := bool(touched(a, text) & touched(b, text)))
                assert (k in found) == wanted, (a, b, text)
    assert seen == {True, False}
