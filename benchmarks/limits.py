"""Give each stated limit an input that is past it, under a 2 GB cap on the address space.

    python benchmarks/limits.py [PART OF A NAME ...]

Each must be refused with status 2 and a message that names a limit, within 2 s as a whole process.
Linux only.
"""

import json
import resource
import shlex
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
SECONDS, BYTES = 2, 2 * 10**9
REVERSE = "1: i = last, goto 2\n2: if tape[i] == blank: halt\nelse: emit tape[i], i = i - 1"
PAIRS = "input,output\n"


def ones(count):
    return "1 " * count


def distinct(count, start=0):
    return " ".join(map(str, range(start, start + count)))


def chain(states, rules):
    tests = "".join(f"elif a == {k}: goto 1\n" for k in range(rules - 1))
    return "".join(
        f"{s + 1}: if tape[i] == blank: halt\n{tests}else: halt\n" for s in range(states)
    )


def layers(count, size=4):
    names = ["in", "out", *(f"r{k}" for k in range(count - 2))]
    return "".join(
        f'[[layers]]\nname="{q}"\nsize={size}\n[[pathways]]\ntarget="{q}"\nsource="{q}"\n'
        for q in names
    )


def table(rows, columns):
    header = ",".join(f"c{k}" for k in range(columns))
    return f"{header}\n" + ("1," * (columns - 1) + "1\n") * rows


def lattice(side):
    """A cube, whose factors are far fuller than a map's."""
    ends = ((k, k + step) for k in range(side**3) for step in (1, side, side**2))
    return "from,to\n" + "".join(f"s{b},s{a}\n" for a, b in ends)


def workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(2**27 + 1))


def hollow(size):
    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def text(make):
    return lambda path: path.write_text(make())


LEARN, RUN = "nvm learn {}", "nvm run reverse.txt --file {}"
DEPTH = f"depth predict {EXAMPLES}/depth/living-things.csv"
ROOMS = f"lmdp solve {EXAMPLES}/lmdp/rooms.txt --goal B"
GRID = 'command = "depth predict"\n'

# A name, the command, and the suffix and the writer of the file that {} stands for.
CASES = [
    ("file size", LEARN, ".csv", hollow(2**33)),
    ("unpacked workbook", LEARN, ".xlsx", workbook),
    ("TOML size", "sweep {}", ".toml", hollow(2**20 + 1)),
    ("nvm examples", LEARN, ".csv", text(lambda: PAIRS + "1 2,2 1\n" * 100_001)),
    ("nvm examples, far past", LEARN, ".csv", text(lambda: PAIRS + "1,1\n" * 4_000_000)),
    ("nvm JSON examples", LEARN, ".json", text(lambda: json.dumps([[[1], [1]]] * 100_001))),
    ("nvm JSON, far past", LEARN, ".json", text(lambda: "[" + "[[1],[1]]," * 1_600_000 + "1]")),
    ("nvm JSON Lines", LEARN, ".jsonl", text(lambda: "[[1], [1]]\n" * 100_001)),
    ("nvm JSON size", LEARN, ".json", hollow(2**24 + 1)),
    ("nvm example length", LEARN, ".csv", text(lambda: PAIRS + ones(1001) + ",1")),
    ("nvm length, far past", LEARN, ".csv", text(lambda: PAIRS + ones(8_000_000) + ",1")),
    ("nvm JSON length", LEARN, ".json", text(lambda: "[[[" + "1," * 8_000_000 + "1],[1]]]")),
    ("nvm listed length", LEARN, ".tsv", text(lambda: f"input\toutput\n[{'1,' * 8_000_000}1]\t1")),
    ("nvm characters", LEARN, ".csv", text(lambda: PAIRS + "ab" * 8_000_000 + ",a")),
    ("nvm symbols in all", LEARN, ".csv", text(lambda: PAIRS + f"{ones(1000)},1\n" * 2000)),
    ("nvm symbols, far past", LEARN, ".csv", text(lambda: PAIRS + f"{ones(999)},1\n" * 8_000)),
    ("nvm nesting", LEARN, ".json", text(lambda: f"[[{'[' * 9}1{']' * 9}, 1]]")),
    ("nvm nesting, far past", LEARN, ".json", text(lambda: "[" * 700_000 + "]" * 700_000)),
    ("nvm nested cell", LEARN, ".csv", text(lambda: PAIRS + "[[1]" * 4_000_000 + ",1")),
    ("nvm argument", LEARN, ".csv", text(lambda: f"k,x,output\n1,{ones(8_000_000)},1")),
    ("nvm digits", LEARN, ".json", text(lambda: f'[[{{"n": {"9" * 8_000_000}}}, 1]]')),
    ("nvm asserts", LEARN, ".py", text(lambda: "assert f(1) == 1\n" * 200_000)),
    ("nvm neural tape", RUN, ".txt", text(lambda: ones(100_001))),
    ("nvm neural tape, far past", RUN, ".txt", text(lambda: ones(30_000_000))),
    ("nvm symbolic input", RUN + " --engine symbolic", ".txt", text(lambda: ones(10_000_001))),
    ("nvm trace", RUN + " --trace", ".txt", text(lambda: ones(4000))),
    ("nvm states", "nvm run {} 1", ".txt", text(lambda: chain(2001, 1))),
    ("nvm controller units", "nvm run {} 1 --trace", ".txt", text(lambda: chain(700, 3))),
    ("nvm Python size", "nvm run {} 1", ".py", text(lambda: "x = 1\n" * 200_000)),
    ("nvm Python nesting", "nvm run {} 1", ".py", text(lambda: "x = " + "-" * 5000 + "1")),
    ("nvm layers", "nvm run reverse.txt --machine {}", ".toml", text(lambda: layers(25))),
    ("nvm neurons", "nvm run reverse.txt --machine {}", ".toml", text(lambda: layers(2, 4097))),
    ("train trials", "nvm train swap --trials 1001"),
    ("train epochs", "nvm train swap --epochs 1000001"),
    ("train hidden units", "nvm train swap --set hidden=1025"),
    ("train values", "nvm train reverse --set episodes=1000000"),
    ("train ticks", LEARN + " --learner ppo", ".csv", text(lambda: PAIRS + ones(300) + ",1")),
    (
        "train symbols",
        LEARN + " --learner ppo",
        ".csv",
        text(lambda: PAIRS + "".join(f"{k} 1,1\n" for k in range(256))),
    ),
    ("length test", "nvm lengths reverse.txt --task reverse --longest 100000"),
    (
        "lmdp edges",
        "lmdp solve {} --goal b",
        ".csv",
        text(lambda: "from,to\n" + "a,b\n" * 2_000_001),
    ),
    ("lmdp grid", "lmdp solve {} --goal 0,0", ".txt", text(lambda: ("." * 2049 + "\n") * 2049)),
    ("lmdp floor", "lmdp solve {} --goal 0,0", ".txt", text(lambda: ("." * 2048 + "\n") * 2048)),
    ("lmdp factor", "lmdp solve {} --goal s0 --step-cost 0", ".csv", text(lambda: lattice(55))),
    ("lmdp discs", "lmdp solve hanoi:15 --goal 3"),
    ("lmdp samples", ROOMS + " --start S --samples 20000001"),
    ("lmdp cost", ROOMS + " --step-cost 1e101"),
    ("depth rows", "depth predict {} --targets c0", ".csv", text(lambda: table(500_001, 3))),
    ("depth cells", "depth predict {} --targets c0", ".csv", text(lambda: table(210_000, 100))),
    ("depth inputs", "depth predict {} --targets c0", ".csv", text(lambda: table(3000, 5002))),
    (
        "depth items",
        "depth predict {}",
        ".csv",
        text(lambda: "item,a,b\n" + "".join(f"x{k},0,1\n" for k in range(5001))),
    ),
    ("depth layers", DEPTH + " --hidden 4x1001"),
    ("depth weights", DEPTH + " --hidden 12000,12000"),
    ("depth steps", DEPTH + " --steps 10000001"),
    ("depth steps times modes", DEPTH + " --steps 9000000"),
    ("sweep trials", "sweep {}", ".toml", text(lambda: GRID + "seeds = 100001")),
]


def refusal(command, folder):
    """The seconds that a command takes, and its fault if it is not refused as it should be."""
    start = time.perf_counter()
    try:
        done = subprocess.run(
            [sys.executable, "-m", "glasswork", *shlex.split(command)],
            capture_output=True,
            text=True,
            cwd=folder,
            timeout=30,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES)),
        )
    except subprocess.TimeoutExpired:
        return 30, "not refused"
    seconds, message = time.perf_counter() - start, done.stderr.strip().rpartition("\n")[2]
    named = any(words in message for words in ("limit", "must be", "at most", "within"))
    if done.returncode != 2 or not named:
        return seconds, f"status {done.returncode}: {message[:150]}"
    return seconds, "too slow" * (seconds > SECONDS)


def main(wanted):
    faults = 0
    print("| Limit | Seconds | Fault |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "reverse.txt").write_text(REVERSE)
        for name, command, *file in CASES:
            if wanted and not any(part in name for part in wanted):
                continue
            if file:
                suffix, write = file
                write(Path(folder, f"case{suffix}"))
                command = command.format(f"case{suffix}")
            seconds, fault = refusal(command, folder)
            faults += bool(fault)
            print(f"| {name} | {seconds:.2f} | {fault} |", flush=True)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(sys.argv[1:])
