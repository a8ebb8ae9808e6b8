"""verify, judge and replay. Inputs, references, judging and shrinking are the program's."""

import contextlib
import functools
import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from ulpbench import _calls
from ulpbench._arrays import DTYPES
from ulpbench._options import (
    Claims,
    Params,
    Shapes,
    Tensors,
    Type,
    listed,
    options,
    param_options,
    save,
    shape_options,
    type_options,
)
from ulpbench._program import Client, Error, run
from ulpbench._result import Result

SAVED_INPUT = re.compile(r"(?<=,file=)(?=input\d+\.npy)")


def verify(
    function: Callable[..., object],
    op: str | None = None,
    *,
    types: Type | Sequence[Type] | None = None,
    shapes: Shapes | None = None,
    inputs: Tensors | None = None,
    axis: int | None = None,
    params: Params | None = None,
    seed: int | None = None,
    max_ulp: float | None = None,
    claims: Claims = (),
    reference: str | None = None,
    quick: bool = False,
    thorough: bool = False,
    exhaustive: bool = False,
    jobs: int = 1,
) -> Result:
    """Calls `function` on hard inputs, holds it to a bound, and shrinks any failure.

    It is called in this thread, with a NumPy array for each input of the operation, and returns
    anything that NumPy can take; for several outputs, a tuple. If it has a parameter called `axis`,
    or one named after a parameter or optional input of the operation, it is passed that too.
    Without `axis`, generated inputs are matrices, and the operation runs along their rows.

    The other arguments are the options of `ulpbench verify`, but `jobs` is 1: the calls then come
    in one order, and the function's own threads have the processors to themselves.
    """
    client = client_for(function, ["f32"] if inputs is None else DTYPES)  # tensors choose their own
    with scratch_folder() as folder:
        words = [
            *options(backend=f"python:{name_of(function)}", op=op, reference=reference),
            *options(input=save(inputs, folder, "input"), axis=axis, seed=seed, jobs=jobs),
            *options(max_ulp=max_ulp, claim=claims),
            *options(quick=bool(quick), thorough=bool(thorough), exhaustive=bool(exhaustive)),
            *type_options(types),
            *shape_options(shapes),
            *param_options(params),
        ]
        return audit(["verify", *words], folder, claims, client)


def judge(
    inputs: Tensors,
    outputs: Tensors,
    op: str | None = None,
    *,
    types: Type | None = None,
    axis: int | None = None,
    params: Params | None = None,
    max_ulp: float | None = None,
    claims: Claims = (),
    reference: str | None = None,
) -> Result:
    """Holds the outputs of one call to a bound. Each tensor is an array or a file's path.

    The other arguments are the options of `ulpbench judge`.
    """
    with scratch_folder() as folder:
        words = [
            *options(input=save(inputs, folder, "input"), output=save(outputs, folder, "output")),
            *options(op=op, reference=reference, axis=axis, max_ulp=max_ulp, claim=claims),
            *type_options(types),
            *param_options(params),
        ]
        return audit(["judge", *words], folder, claims)


def replay(
    function: Callable[..., object],
    case: str,
    *,
    inputs: Tensors | None = None,
    claims: Claims = (),
) -> Result:
    """Makes again the one call that a failure printed. `claims` amend those of the case.

    If the failure could not be shrunk to a few values of your arrays, give the same `inputs` again.
    """
    if not re.search(r",backend=python:", case):
        raise Error("this is no case of a Python function; give it to the command ulpbench replay")
    if SAVED_INPUT.search(case) and inputs is None:
        raise Error("this case needs the inputs that verify was given")
    with scratch_folder() as folder:
        save(inputs, folder, "input")
        words = ["replay", *options(claim=claims), "--", SAVED_INPUT.sub(escaped(folder), case)]
        return audit(words, folder, claims, client_for(function, []))


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="ulpbench-") as folder:
        yield Path(folder).resolve()


def escaped(folder: Path) -> str:
    """As a case spells it."""
    return quote(f"{folder}/", safe="/:+=")


def name_of(function: Callable[..., object]) -> str:
    name = getattr(function, "__name__", "")
    return name if isinstance(name, str) and name.isidentifier() else "f"


def client_for(function: Callable[..., object], input_types: Iterable[str]) -> Client:
    return Client(_calls.greeting(function, input_types), functools.partial(_calls.serve, function))


def in_python(failure: dict[str, Any], backend: str, folder: Path, claims: Claims) -> None:
    """Turns a failure's advice for the shell into what can be pasted into a test."""
    if "passes_with" in failure:
        added = failure["passes_with"].split()[1::2]
        failure["passes_with"] = f"claims={json.dumps([*listed(claims), *added])}"
    if "replay" in failure:
        case = shlex.split(failure["replay"])[-1].replace(escaped(folder), "")
        rest = ", inputs=inputs" if SAVED_INPUT.search(case) else ""
        failure["replay"] = f'ulpbench.replay({backend.removeprefix("python:")}, "{case}"{rest})'


def audit(words: list[str], folder: Path, claims: Claims, client: Client | None = None) -> Result:
    path = folder / "result.json"
    remarks = run([words[0], f"--json={path}", *words[1:]], client).stderr
    document = json.loads(path.read_text(encoding="utf-8"))
    for record in document["results"]:
        in_python(record.get("failure", {}), record["backend"], folder, claims)
    path.write_text(json.dumps(document), encoding="utf-8")
    return Result((remarks + run(["report", str(path)]).stdout).rstrip(), document)
