"""Whatever its input, no command shows a terminal more than 100 columns, and nothing is lost."""

import contextlib
import os
import pty
import random
import re
import shlex
import subprocess
import unicodedata

import numpy as np
import pytest

LONG = "it's a folder, with 汉字 and e\u0301 in its name; " + "x" * 90
WORDS = ["a", "softmax", "--flag", "'a b'", "汉字" * 4, "e\u0301", "🙂", "/very/long/path" * 9]


def width(line):
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in line
    )


def on_terminal(ulpbench, *words):
    """The status, and what a terminal shows of both streams."""
    ours, theirs = pty.openpty()
    streams = {"stdout": theirs, "stderr": theirs}
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    command = [ulpbench.program, *words]
    with subprocess.Popen(command, cwd=ulpbench.folder, env=environment, **streams) as child:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # at the end
            while piece := os.read(ours, 65536):
                shown += piece
    os.close(ours)
    text = re.sub(r"\033\[[0-9;]*[mK]", "", shown.decode(errors="replace")).replace("\r\n", "\n")
    assert [line for line in re.split("[\r\n]", text) if width(line) > 100] == []
    return child.returncode, text


def squeezed(text):
    return "".join(text.replace("\\\n", "").split())


def pasted(text, start):
    """The command that follows `start`, with the lines on which it goes on."""
    return re.search(rf"{start}((.*\\\n)*.*)", text)[1]


def test_help(ulpbench):
    _, text = on_terminal(ulpbench, "--help")
    commands = re.findall(r"^  ([a-z]+)  ", text.split("Examples:")[0], re.MULTILINE)
    assert len(commands) >= 10
    for command in commands:
        assert on_terminal(ulpbench, command, "--help")[0] == 0


def test_every_command_on_awkward_paths(ulpbench):
    (ulpbench.folder / LONG).mkdir()
    source = "void softmax(const float *x, float *y, unsigned long r, unsigned long c) {"
    ulpbench.compile(f"{LONG}/lib", source + "for (c *= r; c--;) y[c] = x[c] * 0; }")
    x = ulpbench.save(f"{LONG}/{'名' * 60}.npy", np.linspace(-9, 9, 60, dtype="f4").reshape(2, 30))
    wrong = f"{LONG}/lib.so:softmax"
    ours = ["--backend=scalar", "--op=softmax", "--types=f32", f"--input={x}"]
    for status, *words in [
        (0, "list", "--backend=scalar"),
        (0, "list", f"--backend={wrong}", "--backend=scalar", "--op=softmax", "--verbose"),
        (1, "verify", *ours, f"--backend={wrong}", "--verbose", "--json=a.json"),
        (0, "bench", *ours, "--backend=neon", "--verbose", "--json=b.json"),
        (0, "pick", *ours, "--max-ulp=9"),
        (0, "run", *ours, f"--output={LONG}/y.npy"),
        (0, "judge", *ours[1:], f"--output={LONG}/y.npy"),
        (1, "gate", wrong, wrong, f"--input={x}"),
        (2, "report", "a.json", "b.json", f"{LONG}/absent.json"),
        (2, "verify", f"--input={LONG}/\udcff{LONG}.npy"),
        (2, "verify", f"--{LONG}"),
        (2, LONG),
    ]:
        ended, text = on_terminal(ulpbench, *words)
        assert ended == status, text
    assert squeezed(f"unknown command '{LONG}'") in squeezed(text)

    _, text = on_terminal(ulpbench, "verify", f"--backend={wrong}", "--shape=2x3")
    replay = pasted(text, "replay: ")
    done = subprocess.run(["sh", "-c", replay], cwd=ulpbench.folder, capture_output=True)
    assert "\\\n" in replay and done.returncode == 1 and b"FAIL" in done.stdout

    _, text = on_terminal(ulpbench, "new", f"{LONG}/mine")
    subprocess.run(["sh", "-c", pasted(text, "verify it:\n")], cwd=ulpbench.folder, check=True)
    assert (ulpbench.folder / LONG / "mine.so").exists()


def test_a_wrapped_command_has_the_same_words(reporter):
    draw = random.Random(1)
    pieces = [*WORDS, " ", ",", "\\", '"', "$x", "'"]
    commands = [
        ["".join(draw.choices(pieces, k=draw.randint(1, 12))) for _ in range(4)] for _ in range(40)
    ]
    failures = [{"replay": shlex.join(["printf", r"%s\n", *words])} for words in commands]
    file = reporter.save([reporter.result(verdict="fail", failure=each) for each in failures])
    _, text = on_terminal(reporter.ulpbench, "report", file)
    script = "\n".join(each for each, _ in re.findall(r"replay: ((.*\\\n)*.*)", text))
    printed = subprocess.check_output(["sh", "-c", script], text=True)
    assert printed.splitlines() == [word for words in commands for word in words]
    piped = [line for line in reporter.printed(file, status=1) if "replay: " in line]
    assert piped == [f"     replay: {each['replay']}" for each in failures]


@pytest.mark.parametrize("copies", [1, 3, 50])
def test_any_names_fit_and_stay_whole(reporter, copies):
    draw = random.Random(copies)
    for _ in range(3):
        names = [" ".join(draw.choices(WORDS, k=draw.choice([1, 2, 9]))) for _ in range(5)]
        texts = ["backend", "op", "variant", "input", "params", "base", "target", "reason", "part"]
        figures = ["max_ulp", "mean_ulp", "bound_ulp", "gb_per_second", "ratio", "speedup"]
        results = [
            each
            | {key: draw.choice(names) for key in draw.sample(texts, 3)}
            | {draw.choice(figures): 10.0 ** draw.randint(-9, 300), "notes": [draw.choice(names)]}
            for each in reporter.with_every_field() * copies
        ]
        file = reporter.save(results)
        on_terminal(reporter.ulpbench, "report", file)
        shown = squeezed(on_terminal(reporter.ulpbench, "report", file, "--verbose")[1])
        for each in results:
            assert each.get("verdict") == "skip" or squeezed(each["variant"]) in shown
