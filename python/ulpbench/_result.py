"""What an audit found."""

import math
from typing import Any, Literal, Self

Verdict = Literal["pass", "fail", "skip", "inconclusive"]


class Result(str):
    """A verdict and its figures. It is also its own text, and is true only if it passed.

    It is a string because pytest shortens any other message of an `assert`, and joins its lines.
    """

    document: dict[str, Any]
    """The whole result file, as docs/results.md describes it."""

    def __new__(cls, text: str, document: dict[str, Any]) -> Self:
        result = super().__new__(cls, text)
        result.document = document
        return result

    def __reduce__(self) -> tuple[type[Self], tuple[str, dict[str, Any]]]:
        return type(self), (str(self), self.document)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<ulpbench.Result: {self.verdict}, max_ulp={self.max_ulp:.3g}>"

    @property
    def records(self) -> list[dict[str, Any]]:
        """One for each pair of types, and each shape or tensor that was given."""
        return [*self.document["results"], *self.document.get("not_applicable", [])]

    @property
    def verdict(self) -> Verdict:
        """The gravest among the records."""
        verdicts = {record["verdict"] for record in self.records}
        if "fail" in verdicts:
            return "fail"
        if "inconclusive" in verdicts or not self.document["complete"]:
            return "inconclusive"
        return "pass" if verdicts == {"pass"} else "skip"

    @property
    def passed(self) -> bool:
        """Whether every record passed. A skip is no pass."""
        return self.verdict == "pass"

    @property
    def max_ulp(self) -> float:
        """The largest error: inf after a wrong NaN or infinity, and NaN if nothing was judged."""
        judged = [record for record in self.records if record.get("elements")]
        return float(max((record.get("max_ulp", math.inf) for record in judged), default=math.nan))

    @property
    def failure(self) -> dict[str, Any] | None:
        """The first failure, with its `kind`, `cause`, shrunk `values` and `replay` line."""
        return next((record["failure"] for record in self.records if "failure" in record), None)

    def assert_passed(self) -> None:
        """Raises AssertionError with the text, unless it passed."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(str(self))
