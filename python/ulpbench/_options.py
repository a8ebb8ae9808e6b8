"""Python's arguments as the program's options, which the program checks."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np


@runtime_checkable
class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


Tensor: TypeAlias = SupportsArray | str | os.PathLike[str]
Tensors: TypeAlias = Tensor | Sequence[Tensor]
Type: TypeAlias = str | type[np.generic] | np.dtype[Any]
Shape: TypeAlias = str | Sequence[int] | os.PathLike[str]
Shapes: TypeAlias = str | os.PathLike[str] | Sequence[int | Shape]
Params: TypeAlias = Mapping[str, float | str]
Claims: TypeAlias = str | Sequence[str]


def listed(given: Any) -> list[Any]:
    """Several values, or one, or none."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def options(**values: object) -> list[str]:
    """A list repeats its option, True is a flag, and None and False leave it out."""
    return [
        f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"
        for name, given in values.items()
        for value in listed(given)
        if value is not False
    ]


def type_options(types: Type | Sequence[Type] | None) -> list[str]:
    names = [np.dtype(each).name if isinstance(each, type) else str(each) for each in listed(types)]
    return options(types=list(dict.fromkeys(names)))


def param_options(params: Params | None) -> list[str]:
    values = {name: int(v) if isinstance(v, bool) else v for name, v in (params or {}).items()}
    return options(param=[f"{name}={value}" for name, value in values.items()])


def shape_options(shapes: Shapes | None) -> Iterable[str]:
    is_one = isinstance(shapes, Sequence) and all(isinstance(n, numbers.Integral) for n in shapes)
    if isinstance(shapes, list) and not shapes:
        raise ValueError("shapes is empty; None asks for generated ones")
    for shape in listed([shapes] if is_one else shapes):
        if isinstance(shape, os.PathLike):
            yield f"--shapes={os.fspath(shape)}"
        else:
            text = shape if isinstance(shape, str) else "x".join(map(str, shape)) or "scalar"
            yield f"--shape={text}"


def save(tensors: Tensors | None, folder: Path, role: str) -> list[str]:
    """The paths of the tensors. An array is saved in `folder`, as in input0.npy."""
    if tensors is not None and not listed(tensors):
        raise ValueError(f"{role}s is empty")
    paths = []
    for index, tensor in enumerate(listed(tensors)):
        if isinstance(tensor, SupportsArray):
            paths.append(str(folder / f"{role}{index}.npy"))
            np.save(paths[-1], np.asarray(tensor), allow_pickle=False)
        elif isinstance(tensor, str | os.PathLike):
            paths.append(os.fspath(tensor))
        else:  # a list of numbers has no type, and would read as several tensors
            raise TypeError(f"an {role} is an array or a path, not {type(tensor).__name__}")
    return paths
