"""Element types, and the check of what a function returns."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]

DTYPES: dict[str, np.dtype[Any]] = {
    "f64": np.dtype(np.float64),
    "f32": np.dtype(np.float32),
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "s32": np.dtype(np.int32),
    "s16": np.dtype(np.int16),
    "s8": np.dtype(np.int8),
    "u8": np.dtype(np.uint8),
}
MASK_TRUE = 255


def in_type(result: Array, dtype: np.dtype[Any], name: str) -> Array:
    """The same values in `dtype`. They may come in a wider type, but are never rounded."""
    if result.dtype == dtype:
        return result
    if result.dtype == np.bool_ and dtype == np.uint8:
        return result * np.uint8(MASK_TRUE)
    problem = f"the function returned {name} as {result.dtype}, where {dtype} is needed"
    if result.dtype.kind not in "fiu" or not np.can_cast(dtype, result.dtype):
        raise TypeError(f"{problem}; types='IN:OUT' asks for another")
    narrowed = result.astype(dtype)
    if not np.array_equal(narrowed.astype(result.dtype), result, equal_nan=True):
        raise TypeError(
            f"{problem}, and rounding it would change its error; cast it in the function, "
            "or ask for another by types='IN:OUT'"
        )
    return narrowed


def in_shape(result: Array, shape: Sequence[int], reduced_axis: int | None, name: str) -> Array:
    """Never broadcasts. A reduction may have dropped its axis."""
    without_axis = tuple(extent for d, extent in enumerate(shape) if d != reduced_axis)
    if result.shape not in (tuple(shape), without_axis):
        raise ValueError(
            f"the function returned {name} in the shape {result.shape}, "
            f"where {tuple(shape)} is needed"
        )
    return result.reshape(shape)
