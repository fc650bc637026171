import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from glasswork import InputError, lmdp
from oracles import lmdp as oracle

MAP = "type octile\nheight 2\nwidth 3\nmap\n.GW\nTSW\n"


def named_moves(world):
    name = world.states.name
    return {(name(x), name(y)): (chance, cost) for x, y, chance, cost in oracle.moves(world)}


@pytest.mark.parametrize("discs", [1, 2, 4])
def test_hanoi_has_exactly_the_legal_moves(discs):
    assert set(named_moves(lmdp.hanoi(discs))) == set(oracle.hanoi_moves(discs))


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("medium disc on peg 2", lambda s: s[1] == "2"),
        ("Medium-size block on the middle peg", lambda s: s[1] == "2"),
        ("small disc directly on the large one", lambda s: s[0] == s[2] != s[1]),
        ("disc 1 above disc 3", lambda s: s[0] == s[2]),
        ("medium on peg 1 AND small on peg 3", lambda s: s[:2] == "31"),
        ("111 or small on peg 2 and large on peg 3", lambda s: s == "111" or s[::2] == "23"),
        ("(111 or small on peg 2) and not large on peg 1", lambda s: s[0] == "2" and s[2] != "1"),
    ],
)
def test_queries(query, holds):
    world = lmdp.hanoi(3)
    assert list(world.where(query)) == [state for state in world.states if holds(state)]


def test_regions_combine_and_names_may_hold_operators():
    world = lmdp.graph([("fish and chips", "tea (hot)"), ("tea (hot)", "bed")])
    assert list(world.where("fish and chips")) == ["fish and chips"]
    either = world.where('"tea (hot)" or bed')
    assert list(either & ~world.where("bed") | world.where("bed")) == ["tea (hot)", "bed"]
    assert lmdp.solve(world, either).path("fish and chips")[-1] == "tea (hot)"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("small on peg 4", "pegs are 1, 2 and 3"),
        ("disc 9 on peg 1", "the discs are"),
        ("large on small", "no state satisfies"),
        ("(111 or 222", "never closed"),
        ("111 or", "missing"),
        ("111 (222)", "out of place"),
        ("(" * 500, "nesting"),
        ("33", "no state '33'"),
    ],
)
def test_bad_queries(query, message):
    with pytest.raises(InputError, match=message):
        lmdp.solve(lmdp.hanoi(3), query)


def test_diagonals_cost_their_length_and_cut_no_corner():
    found = named_moves(lmdp.maze("..\n..\n#.", moves=8, step_cost=2))
    assert found["0,0", "1,1"] == pytest.approx((1 / 3, 2 * 2**0.5))
    assert ("0,1", "1,2") not in found


def test_water_cannot_be_entered_from_land():
    found = named_moves(lmdp.maze(MAP))
    assert {("2,0", "1,0"), ("2,0", "2,1"), ("1,0", "1,1")} <= set(found)
    assert not {("1,0", "2,0"), ("1,0", "2,1"), ("0,0", "1,1")} & set(found)


@pytest.mark.parametrize("text", ["#S \n#.G", "\n  #S \r\n  #.G  \r\n\r\n", "|S.\n+ G\n"])
def test_mazes_as_people_type_them(text):
    world = lmdp.maze(text)
    assert list(world.states) == ["1,0", "2,0", "1,1", "2,1"]
    assert world.index("G") == world.index((2, 1)) == world.index("(2, 1)") == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("###\n#.\n###", "row 2 has 2 cells"),
        ("#.#\n#?#", "row 2, column 2"),
        ("XXX\nX.X", "write walls as #"),
        ("##", "no free cell"),
        (MAP[:-4], "height as 2"),
        (MAP.replace("S", "#"), "row 6, column 2"),
        (("." * 2100 + "\n") * 2100, "past the limit"),
    ],
    ids=range(7),
)
def test_bad_grids(text, message):
    with pytest.raises(InputError, match=message):
        lmdp.maze(text)


def test_duplicate_edges_are_parallel_routes():
    merged = lmdp.graph([("a", "b", 1, 2), ("a", "c", 2, 1), ("a", "b", 3, 900), ("a", "d", 0, 1)])
    apart = [
        ("a", "x", 1, 2),
        ("a", "c", 2, 1),
        ("a", "y", 3, 900),
        ("x", "b", 1, 0),
        ("y", "b", 1, 0),
    ]
    costs = [lmdp.solve(world, ["b", "c"]).cost_from("a") for world in (merged, lmdp.graph(apart))]
    assert costs[0] == pytest.approx(costs[1], rel=1e-14)
    assert ("a", "d") not in named_moves(merged)


def test_a_number_names_a_state_where_names_are_numbers():
    world = lmdp.graph([("5", "007"), ("007", "0")])
    assert (world.index(0), world.index("007")) == (2, 1)
    with pytest.raises(InputError, match="no state '1'"):
        world.index(1)


def test_costs_by_state_and_by_move_and_the_input_is_left_alone():
    passive = sparse.csr_matrix([[0, 1.0, 0], [0, 0, 1], [0, 0, 1]])
    for cost in ([2, 3, 9], sparse.csr_array([[0, 2, 0], [0, 0, 3], [0, 0, 0]])):
        assert_allclose(lmdp.solve(lmdp.World(passive, cost), {2: 1}).cost_to_go, [4, 2, -1])
    assert passive.data.flags.writeable


@pytest.mark.parametrize(
    ("passive", "cost", "message"),
    [
        ([[1, 0], [1.5, -0.5]], 1, "from state '1' to '1' has the probability -0.5"),
        ([[np.nan, 1], [0, 1]], 1, "from state '0' to '0' has the probability nan"),
        ([[1, 0], [0.3, 0.3]], 1, "row of state '1' sums to 0.6"),
        ([[1, 0]], 1, "square"),
        ([["a"]], 1, "real numbers"),
        (np.eye(2), [1, np.inf], "from '1' to '1' costs inf"),
        (np.eye(2), [1, 2, 3], "3 step costs for 2 states"),
        (sparse.coo_array((10**9, 10**9)), 1, "past the limit"),
    ],
)
def test_bad_matrices(passive, cost, message):
    with pytest.raises(InputError, match=message):
        lmdp.World(passive, cost)


@pytest.mark.parametrize(
    "text",
    [
        "from,to,weight,cost\nNA,007,1.5,2\nNA,c,0.5,1\n",
        "\ufeffMy graph\r\n\r\nCost;Source;Target;WEIGHT\r\n2;NA;007;1,5\r\n1;NA;c;0,5\r\n",
    ],
)
@pytest.mark.parametrize("suffix", [".csv", ".txt"])
def test_edge_tables(text, suffix, tmp_path):
    (file := tmp_path / f"edges{suffix}").write_bytes(text.encode())
    assert named_moves(lmdp.read_world(file)) == {("NA", "007"): (0.75, 2), ("NA", "c"): (0.25, 1)}


@pytest.mark.parametrize(
    ("row", "message"), [("b,c,-1", "weight -1"), ("b,c,inf", "not a finite"), (",c,1", "missing")]
)
def test_bad_edges_name_their_row(row, message, tmp_path):
    (file := tmp_path / "edges.csv").write_text(f"from,to,weight\na,b,1\n{row}\n")
    with pytest.raises(InputError, match=f"row 3.*{message}"):
        lmdp.read_world(file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\nhome,park\npark,home\nPark,cafe", "row 4: 'Park' is almost 'park'"),
        ("from,to,probability\na,A,1\nA,a,0.5\nA,b,0.4", "row 3: .* out of 'A' sum to 0.9"),
    ],
)
def test_slips_in_an_edge_table(text, message, tmp_path):
    (file := tmp_path / "edges.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        lmdp.read_world(file)


def test_path_tables(tmp_path):
    world, file = lmdp.maze("..\n.."), tmp_path / "paths.csv"
    file.write_text("rat,run,x,y\nA,1,0,0\nA,2,1,1\nB,1,1,1\nA,1,1.0,0.0\nA,2,0,1\n")
    paths = lmdp.read_paths(file, world, episode="run", only={"rat": "A"})
    assert list(paths) == [["0,0", "1,0"], ["1,1", "0,1"]]
    assert paths[-1] == paths[1:][0] == ["1,1", "0,1"]
    with pytest.raises(InputError, match=r"row 4: .* step 1 of episode '1', from '0,0' to '1,1'"):
        lmdp.read_paths(file, world, episode="run")
    file.write_bytes(paths.csv())
    assert list(lmdp.read_paths(file, world)) == list(paths)
    file.write_text('episode,state\n1,"0,0"\n1,"7,7"\n')
    with pytest.raises(InputError, match="row 3: there is no state '7,7'"):
        lmdp.read_paths(file, world)


def test_an_accent_names_the_same_state_however_it_is_encoded(tmp_path):
    whole, split = "caf\u00e9", "cafe\u0301"
    rows = f"from,to\nhome,{whole}\n{whole},home\nhome,{split}\n{split},park\n"
    (tmp_path / "edges.csv").write_text(rows, encoding="utf-8")
    world = lmdp.read_world(tmp_path / "edges.csv")
    assert list(world.states) == ["home", whole, "park"]
    assert world.index(split) == world.index(whole) == 1


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("from,to,weight,minutes\na,c,1,100\na,b,1,1\nb,c,1,1", "--columns cost='minutes'"),
        ("from,to,time\na,c,100 min\na,b,1 min\nb,c,1 min", "remove their units"),
        ("from,to\na,b\nb,#REF!", "row 3: '#REF!' is a spreadsheet's error"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(table, message, tmp_path):
    (tmp_path / "edges.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        lmdp.read_world(tmp_path / "edges.csv")


@pytest.mark.parametrize("name", ["length", "weight"])
def test_a_graph_s_distances_must_be_named(name):
    roads = pytest.importorskip("networkx").DiGraph()
    roads.add_weighted_edges_from([("a", "c", 100), ("a", "b", 1), ("b", "c", 1)], name)
    with pytest.raises(InputError, match=f"'cost': '{name}'"):
        lmdp.graph(roads)
    world = lmdp.read_world(roads, columns={"cost": name})
    assert lmdp.solve(world, "c").path("a") == ["a", "b", "c"]
    assert world.passive.data.tolist() == [0.5, 0.5, 1.0]
    assert lmdp.solve(lmdp.read_world(roads, ignore=[name]), "c").path("a") == ["a", "c"]


def test_spaces_between_cells_are_not_floor():
    rows = ["#####", "#A#B#", "#...#", "#####"]
    for gap in (" ", "  "):
        spaced = lmdp.maze("\n".join(map(gap.join, rows)))
        assert lmdp.solve(spaced, "B").path("A") == ["1,1", "1,2", "2,2", "3,2", "3,1"]
    assert len(lmdp.maze("A B")) == 3
    with pytest.raises(InputError, match="write the floor"):
        lmdp.maze("\n".join(map(" ".join, rows)).replace(".", " "))
