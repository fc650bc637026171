"""Commands say how they read a table, and refuse one that has two plausible readings."""

import json
import re
import zipfile
from pathlib import Path

import networkx
import numpy as np
import openpyxl
import pandas
import pytest
import safetensors.numpy
import typer

from glasswork import InputError, depth, lmdp, nvm
from glasswork.cli import parts

CAMPUS = Path(__file__).parents[2] / "examples" / "lmdp" / "campus.csv"


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        if isinstance(content, dict):
            book, name = openpyxl.Workbook(), "table.xlsx"
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(tmp_path / name)
        else:
            (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


ITEMS = ["ant", "bee", "cow"], [[1.5, 6], [2, 6], [300, 4]]
ROWS = "ant,1.5,6\nbee,2,6\ncow,300,4\n"
NUMBERED = "1,ant,1.5,6\n2,bee,2,6\n3,cow,300,4\n"
SHEET = [["item", "size", "legs"], ["ant", 1.5, 6], ["bee", 2, 6], ["cow", 300, 4]]


def items(path, **options):
    data = depth.read_data(path, **options)
    return data.input_names, data.y.tolist()


@pytest.mark.parametrize(
    "content",
    [
        "Insects, a draft, 2024\nitem,size,legs\n" + ROWS,
        "Insects, a draft, not final\nanimal,size,legs\n" + ROWS,
        "Author,N. N.\nanimal,size,legs\n" + ROWS,
        "country,2019,2020\n" + ROWS,
        ",1,2\n" + ROWS,
        "id,name,size,legs\n" + NUMBERED,
        "ID,animal,size,legs\n" + NUMBERED,
        "Unnamed: 0,animal,size,legs\n" + NUMBERED,
        "Nr.,animal,size,legs\n" + NUMBERED,
        "index,name,size,legs\n4,ant,1.5,6\n7,bee,2,6\n19,cow,300,4\n",
        "name,size,legs,animalId\nant,1.5,6,17\nbee,2,6,4\ncow,300,4,9\n",
        {"Notes": [["Read me"], ["by", "the lab"]], "Data": SHEET},
    ],
)
def test_plain_item_tables(file, content):
    assert items(file(content)) == ITEMS


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (ROWS, "row 1: .*--header none", {"header": "none"}),
        (ROWS.replace("\n", ",wild\n"), "row 1: .*--header none", {"header": "none"}),
        ("Insects\n" + ROWS, "row 1: .*--header none", None),
        ("item,size,legs,\n" + ROWS.replace("\n", ",wild\n"), "row 2: .*--header 1", {"header": 1}),
        ("one,two,three\nanimal,size,legs\n" + ROWS, "rows 1, 2 .*--header ROW", {"header": 2}),
        ("a,b,c\nx,1,7\nanimal,size,legs\n" + ROWS, "--header 3", {"header": 3}),
        ("item;a;b\nant;1.500;6\nbee;2;6\ncow;300;4", "row 2, .*--decimal", {"decimal": "point"}),
        ("item\ta\tb\nant\t1,500\t6\nbee\t2\t6\ncow\t300\t4", "--decimal", {"decimal": ","}),
        ("item|a|b\n" + ROWS.replace(",", "|"), "", {"separator": "bar"}),
        ({"A": SHEET[:3], "B": SHEET}, "'A', 'B' each .*--sheet", {"sheet": "B"}),
        ({"A": SHEET[:3], "B": SHEET}, "--sheet", {"sheet": 2}),
    ],
)
def test_ambiguous_item_tables(file, content, message, options):
    with pytest.raises(InputError, match=message or None):
        items(file(content))
    assert options is None or items(file(content), **options) == ITEMS


def test_a_workbooks_own_numbers_are_never_thousands(file):
    path = file({"A": [["item", "a"], ["x", 1.234], ["y", "2,5"]]})
    assert items(path)[1] == [[1.234], [2.5]]


@pytest.mark.parametrize(("repeats", "values"), [("mean", [[2, 5]]), ("sum", [[4, 5]])])
def test_a_repeated_pair(file, repeats, values):
    path = file("item,feature,value\nant,size,1\nant,legs,5\nant,size,3\n")
    with pytest.raises(InputError, match=r"row 4: .*--repeats"):
        items(path, fill="zero")
    assert items(path, repeats=repeats) == (["ant"], values)


def test_long_tables(file):
    assert items(file("animal,trait\nant,digs\nbee,flies\n")) == (["ant", "bee"], [[1, 0], [0, 1]])
    with pytest.raises(InputError, match="--header none"):
        items(file("ant,digs\nant,bites\nbee,flies\n"))
    path = file("rater,what,who,n,sd\nA,size,ant,1,9\nA,size,bee,2,9\n")
    columns = {"item": "who", "feature": "what", "value": "n"}
    assert items(path, columns=columns) == (["ant", "bee"], [[1], [2]])


@pytest.mark.parametrize("fill", [None, "zero"])
def test_none_is_a_category(file, fill):
    data = depth.read_data(file("dose,pain\n1,None\n2,mild\n3,bad\n"), targets="pain", fill=fill)
    assert data.target_names == ["pain=None", "pain=bad", "pain=mild"]


def test_a_command_states_its_reading_everywhere(cli, file, tmp_path):
    path, out = file("Insects\nid,name,size,legs\n" + NUMBERED), tmp_path / "run"
    outcome = cli("depth", "predict", path, "--steps=1", "--json", "--out", out)
    [read] = outcome.json["read"]
    assert (read["header_row"], read["left_out"]) == (2, ["id"])
    assert read["used"] == {"item": ["name"], "features": ["size", "legs"]}
    assert "header in row 2" in read["text"] and read["text"] in outcome.err
    shown = cli("show", out)
    assert read["text"] in shown.err and "are all alike: 'id'" in shown.out
    assert cli("show", out, "--json").json["read"] == [read]


@pytest.mark.parametrize(
    ("name", "content", "assumed"),
    [
        ("a.csv", "input,output\n1 2,2 1\n3 4 5,5 4 3\n", "separated by spaces"),
        ("a.json", '[["ab", "ba"], ["cde", "edc"]]', "each character"),
    ],
)
def test_examples_are_stated_in_one_line(cli, file, name, content, assumed):
    outcome = cli("nvm", "learn", file(content, name), "--json")
    [read] = outcome.json["read"]
    assert [line for line in outcome.err.split("\n") if line.startswith("Read")] == [read["text"]]
    assert read["rows"] == 2 and assumed in read["defaults"][0]


@pytest.mark.parametrize(
    "content", ["Input\n1,2\n3\n", 'Input\n"1,2"\n3\n', 'Input\ninput,output\n"1,2",x\n3,y\n']
)
def test_a_column_of_inputs(cli, file, content):
    program = Path(__file__).parents[1] / "saved" / "nvm.program"
    outcome = cli("nvm", "run", program, "--file", file(content), "--engine=symbolic")
    assert outcome.out == "2 1\n3\n"


def test_every_command_that_reads_a_table_has_the_options():
    wanted = {
        "--header",
        "--sheet",
        "--separator",
        "--decimal",
        "--columns",
        "--ignore",
        "--encoding",
    }
    without = {
        f"{part} {name}"
        for part, group in typer.main.get_command(parts.app).commands.items()
        for name, command in group.commands.items()
        if not wanted <= {flag for parameter in command.params for flag in parameter.opts}
    }
    assert without <= {"nvm extract", "nvm export"}


EDGES = "A,C,1\nA,B,10\nC,B,1\n"


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("from,to,Cost (min)\n", None),
        ("from,to,cost [€]\n", None),
        ("from,to,minutes\n", ["--columns", "cost=minutes"]),
        ("from,to,travel_cost\n", ["--columns", "cost=3"]),
        ("a,b,cost\n", ["--columns", "from=a,to=b"]),
        ("", ["--header", "none", "--columns", "cost=3"]),
    ],
)
def test_costs_are_never_dropped(cli, file, header, options):
    command = ("lmdp", "solve", file(header + EDGES), "--start=A", "--goal=B", "--json")
    if options:
        refused = cli(*command)
        assert refused.status == 2 and options[0] in refused.err
    outcome = cli(*command, *options or ())
    assert outcome.json["path"] == ["A", "C", "B"] and "every weight is 1" in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        "lmdp solve campus.csv --goal cafe --ignore nots",
        "lmdp solve campus.csv --goal cafe --columns reward=nots",
        "lmdp solve hanoi:1 --goal 3 --ignore nots",
        "lmdp goals campus.csv walks.csv --goal cafe --ignore notes,nots",
        "lmdp goals campus.csv walks.csv --goal cafe --ignore campus.csv:notes",
        "lmdp goals campus.csv walks.csv --goal cafe --header nots.csv:1",
        "nvm learn pairs.csv --ignore nots",
        "nvm learn pairs.csv --input nots",
        "nvm learn pairs.jsonl --ignore notes",
        "nvm run program.py --file pairs.csv --ignore nots",
        "nvm fill pairs.csv --column output --to filled.csv --ignore nots",
        "depth predict pairs.csv --ignore nots",
    ],
)
def test_an_option_that_names_no_column_is_refused(cli, file, monkeypatch, command):
    file(Path(CAMPUS).read_text(), "campus.csv")
    file("episode,state,notes\n1,home,a\n1,park,a\n", "walks.csv")
    file("input,output,notes\na b,b a,1\nc d,d c,2\ne f,,3\n", "pairs.csv")
    file('{"a": 1, "notes": 2, "output": 1}', "pairs.jsonl")
    folder = Path(file("def program(x):\n    return x\n", "program.py")).parent
    monkeypatch.chdir(folder)
    outcome = cli(*command.split())
    assert (outcome.status, outcome.out) == (2, "") and not (folder / "filled.csv").exists()
    assert re.search("'nots|named 'notes'|--ignore is for", outcome.err.splitlines()[-1])


def test_a_weight_with_no_cost_is_said_not_to_be_a_length(cli, file):
    edges = file("from,to,weight\nA,B,1\nB,C,1\nA,C,20")
    solve = "lmdp", "solve", edges, "--goal=C", "--start=A", "--json"
    assert "pass --columns cost=weight" in cli(*solve).err
    lengths = cli(*solve, "--columns", "cost=weight")
    assert lengths.json["path"] == ["A", "B", "C"] and "likelier" not in lengths.err


def test_a_column_to_ignore_need_be_in_only_one_table(cli, file):
    walks = file("episode,state,notes\n1,home,a\n1,park,a\n")
    assert cli("lmdp", "goals", CAMPUS, walks, "--goal=cafe", "--ignore=Notes").status == 0
    edges = file("from,to,time\na,b,1\nb,c,1\na,c,3", "edges.csv")
    trips = file("trip,state\n1,a\n1,b\n1,c\n2,a\n2,c")
    assert lmdp.fit_routes(edges, trips, ["time"], columns={"episode": "trip"}).converged
    with pytest.raises(InputError, match="no column named 'nots'"):
        lmdp.fit_routes(edges, trips, ["time"], columns={"episode": "trip"}, ignore="nots")


@pytest.mark.parametrize(
    "options", [{"ignore": ["nots"]}, {"columns": {"cost": "nots"}}, {"columns": {"nots": "cost"}}]
)
def test_a_keyword_that_names_no_column_is_refused(options):
    for source in (CAMPUS, networkx.Graph([("a", "b", {"cost": 2})])):
        with pytest.raises(InputError, match="'nots'"):
            lmdp.read_world(source, **options)


def test_an_option_for_one_file(cli, file):
    command = ("lmdp", "goals", CAMPUS, file("1,home\n1,park\n"), "--goal=cafe", "--json")
    assert "--header FILE:none" in cli(*command, "--header", "none").err
    read = cli(*command, "--header", "table.csv:none").json["read"]
    assert [each["header_row"] for each in read] == [1, None]


@pytest.mark.parametrize("rows", ["1,2.0\n2,3.0\n", "1.00,2\n2.00,3\n"])
def test_whole_numbers_that_were_written_as_floats(file, rows):
    world = lmdp.read_world(file("from,to\n" + rows))
    assert [*world.states] == ["1", "2", "3"] and world.index("3.0") == 2


def test_episodes_that_restart_for_each_subject(file):
    world = lmdp.read_world(CAMPUS)
    path = file("rat,episode,state\nA,1,home\nA,1,park\nB,1,home\nB,1,bus\n")
    with pytest.raises(InputError, match="--episode-column 'rat,episode'"):
        lmdp.read_paths(path, world)
    found = lmdp.read_paths(path, world, episode="rat,episode")
    assert ([*found], found.episodes) == ([["home", "park"], ["home", "bus"]], ["A/1", "B/1"])
    assert len(lmdp.read_paths(path, world, ignore=["rat"])) == 1
    for clock in ("step", "time"):
        with pytest.raises(InputError, match=r"row 4, .* go backwards"):
            lmdp.read_paths(file(f"episode,{clock},state\n1,0,home\n1,1,park\n1,0,home"), world)


def test_minus_infinity_forbids_a_state(cli, file):
    tasks = lmdp.read_tasks(file("task,state,reward\nwork,desk,2\nwork,bed,-Inf\n"))
    assert tasks == {"work": {"desk": 2, "bed": -np.inf}}
    lake = file("SHG\nFHF\nFFF\n", "lake.txt")
    outcome = cli("lmdp", "solve", lake, "--start=S", "--goal=G", "--goal=H=-inf", "--json")
    assert outcome.json["path_length"] == 6


REVERSED = [(("1", "2"), ("2", "1")), (("3",), ("3",))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'input,output\n"(1, 2)","(2, 1)"\n"(3,)",(3)\n'),
        ("a.csv", 'input,output\n"1 2" ,"2 1" \n3,"3"  '),
        ("a.csv", 'input,output,note\n1 2,2 1,"two\nlines, of text"\n3,3,\n'),
        ("a.json", '{"input": ["1 2", "3"], "output": ["2 1", "3"]}'),
        ("a.json", '{"input": {"0": [1, 2], "1": [3]}, "output": {"0": [2, 1], "1": [3]}}'),
    ],
)
def test_plain_example_files(file, name, content):
    assert nvm.read_examples(file(content, name)).pairs == REVERSED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'input,output\n"{1, 2}","{2, 1}"\n', "row 2: .*--symbols"),
        ("a.csv", 'input,output\n"c(1, 2)","c(2, 1)"\n', "row 2: .*--symbols"),
        ("a.tsv", 'input\toutput\n" 1\t1\n2 "\t2\n', "row 2: .*--no-quotes"),
        ("a.json", '{"input": [1, 2], "output": [2, 1]}', "one example or several"),
        ("a.mat", "MATLAB 5.0", r"\.mat files are not read"),
        ("", {"A": [["input", "output"], ["a", "=UPPER(A2)"]]}, "row 2, .* no saved value"),
        ("", {"A": [["input", "output"], ["a", "#N/A"]]}, "row 2, .* an error"),
    ],
)
def test_example_files_that_are_refused(file, name, content, message):
    with pytest.raises(InputError, match=message):
        nvm.read_examples(file(content, name))


def test_one_space_does_not_turn_a_file_of_letters_into_words(file):
    examples = nvm.read_examples(file("input,output\nabc,cba\nde f,f ed\nwxyz,zyxw\n"))
    assert examples.style.text and examples.pairs[1] == (("de f",), ("f ed",))


def test_brackets_and_quotes_can_be_symbols(file):
    assert nvm.read_examples(file("input,output\n( ( ) ),y\n( ),y\n")).pairs[1][0] == ("(", ")")
    path = file('input\toutput\n" 1\t1\n2 "\t2\n', "a.tsv")
    assert nvm.read_examples(path, quotes=False).pairs == [
        (('"', "1"), ("1",)),
        (("2", '"'), ("2",)),
    ]


@pytest.mark.parametrize(("saved", "calculated"), [("7", True), ("0", True), ("0", False)])
def test_a_formula_gives_its_saved_value(file, tmp_path, saved, calculated):
    path = file({"A": [["item", "a"], ["x", "=3+4"], ["y", 1]]})
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            xml = re.sub("<v ?/>|<v></v>", f"<v>{saved}</v>", old.read(name).decode())
            new.writestr(name, xml.replace('fullCalcOnLoad="1"', "") if calculated else xml)
    if calculated:
        assert items(tmp_path / "b.xlsx")[1] == [[int(saved)], [1]]
    else:
        with pytest.raises(InputError, match="no saved value"):
            items(tmp_path / "b.xlsx")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_input_and_output_columns_by_name(cli, file, name):
    rows = [{"word": f"{k} {k + 1}", "input": "-", "same": f"{k} {k + 1}"} for k in range(4)]
    text = "\n".join(map(json.dumps, rows)) if "json" in name else pandas.DataFrame(rows).to_csv()
    path, program = file(text, name), Path(__file__).parents[1] / "saved" / "nvm.program"
    assert cli("nvm", "learn", path, "--input", "word", "--output", "same", "--json").json["fits"]
    outputs = cli("nvm", "run", program, "--file", path, "--input", "word", "--json").json[
        "outputs"
    ]
    assert outputs[0] == ["1", "0"]


def test_networkx_graphs():
    grid = networkx.grid_2d_graph(3, 3)
    grid.add_node("island")
    world = lmdp.graph(grid)
    assert len(world) == 10 and len(lmdp.solve(world, (0, 0)).path((2, 2))) == 5
    roads = networkx.DiGraph()
    roads.add_weighted_edges_from([("A", "C", 1), ("A", "B", 10), ("C", "B", 1)], weight="km")
    plan = lmdp.solve(lmdp.read_world(roads, columns={"cost": "km"}), "B")
    assert plan.path("A") == ["A", "C", "B"]


def test_data_frames_keep_their_labels():
    frame = pandas.DataFrame(SHEET[1:], columns=SHEET[0])
    for form in (frame, frame.set_index("item"), frame.set_index("item").rename_axis(None)):
        for data in (depth.Dataset.of_items(form), depth.read_data(form)):
            assert (data.input_names, data.y.tolist()) == ITEMS
            assert data.target_names == ["size", "legs"]
    edges = pandas.DataFrame({"cost": [1.25, 2], "source": [1, 2], "target": [2, 3]})
    world = lmdp.graph(edges)
    assert lmdp.solve(world, "3").cost_from("1") == pytest.approx(3.25)
    walks = pandas.DataFrame({"episode": "a", "state": [1.0, 2.0, 3.0]})
    assert [*lmdp.read_paths(walks, world)] == [["1", "2", "3"]]
    assert lmdp.infer_goals(lmdp.solve_basis(world, ["3"]), walks).posteriors[0].size
    pairs = pandas.DataFrame({"input": [[1, 2], [3]], "output": [[2, 1], [3]]})
    assert nvm.read_examples(pairs).pairs == REVERSED


def test_the_order_of_weights(tmp_path):
    path, names = tmp_path / "w.safetensors", ["fc2", "fc10", "out"]
    square = [np.full((2, 2), k, float) for k in range(3)]
    narrowing = [np.ones((4 - k, 5 - k)) for k in range(3)]
    for weights, layers in ((narrowing, ()), (square, names)):
        safetensors.numpy.save_file(
            {f"{n}.weight": w for n, w in zip(names, weights, strict=True)}, path
        )
        assert all(map(np.array_equal, depth.load_weights(path, layers=layers), weights))
    with pytest.raises(InputError, match="--layers"):
        depth.load_weights(path)


def test_bfloat16_weights(tmp_path):
    header = json.dumps({"w": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]}}).encode()
    (path := tmp_path / "w.safetensors").write_bytes(
        len(header).to_bytes(8, "little") + header + bytes.fromhex("c03f 00c0")
    )
    assert depth.load_weights(path)[0].tolist() == [[1.5, -2]]
