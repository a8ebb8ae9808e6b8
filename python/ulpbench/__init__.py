"""Measure the error of softmax, exp, activations and norms in ULP, against MPFR.

result = ulpbench.verify(lambda x: torch.softmax(torch.from_numpy(x), -1), op="softmax")
assert result.passed, result
"""

from ulpbench._audits import judge, replay, verify
from ulpbench._program import Error
from ulpbench._result import Result

__all__ = ["Error", "Result", "judge", "replay", "verify"]
