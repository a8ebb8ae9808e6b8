"""Backends of a few lines each, for the tests of the harness."""

import json
import math
import re
import subprocess
from pathlib import Path
from typing import Any

from testing import Ulpbench

PRELUDE = """
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <ulpbench/backend.h>

#define OPERANDS                                                             \\
  const ulpb_tensor *t = call->inputs[0];                                    \\
  const float *x = t->data;                                                  \\
  float *y = call->outputs[0]->data;                                         \\
  size_t n = t->rank ? t->shape[t->rank - 1] : 1, rows = 1;                  \\
  for (uint32_t d = 0; d + 1 < t->rank; d++) rows *= t->shape[d];            \\
  if (!n || !rows) return

static float peak_of(const float *x, size_t n) {
  float peak = -INFINITY;
  int has_nan = 0;
  for (size_t i = 0; i < n; i++) peak = x[i] > peak ? x[i] : peak, has_nan |= x[i] != x[i];
  return has_nan ? NAN : peak;
}

static void softmax_rows(const float *x, float *y, size_t rows, size_t n) {
  for (; rows--; x += n, y += n) {
    const float peak = peak_of(x, n);
    double sum = 0;
    for (size_t i = 0; i < n; i++) sum += y[i] = expf(x[i] - peak);
    for (size_t i = 0; i < n; i++) y[i] /= sum;
  }
}

typedef struct {
  const float *x;
  float *y, peak;
  size_t rows, n, tasks;
  double sum, *heap_sum;
} job;
"""


def backend(
    ulpbench: Ulpbench, op: str, kernels: dict[str, str], helpers: str = "", name: str = "mine"
) -> Path:
    """An f32 variant for each body, in which x, y, rows and n are in scope."""
    functions = "".join(
        f"static void run_{variant}(const ulpb_call *call) {{ OPERANDS; {body} }}\n"
        for variant, body in kernels.items()
    )
    rows = "".join(f'{{"{op}", "f32", "{variant}", .run = run_{variant}}},' for variant in kernels)
    table = f"static const ulpb_kernel ROWS[] = {{{rows}}}; ULPB_EXPORT(ROWS);"
    return ulpbench.compile(name, PRELUDE + helpers + functions + table, "-pthread")


def replayed(ulpbench: Ulpbench, result: dict[str, Any]) -> dict[str, Any]:
    command = result["failure"]["replay"] + " --timeout 1 --json -"
    done = subprocess.run(command, shell=True, cwd=ulpbench.folder, capture_output=True, text=True)
    again: dict[str, Any] = json.loads(done.stdout)["results"][0]
    return again


def kinds(results: list[dict[str, Any]]) -> dict[str, str | None]:
    """Of each variant's failure."""
    return {r["variant"]: r.get("failure", {}).get("kind") for r in results}


def elements_of(failure: dict[str, Any]) -> int:
    shape = failure["case"].split(",")[0].removeprefix("shape=")
    return math.prod(int(extent) for extent in shape.split("x"))


def complaint_about(
    ulpbench: Ulpbench, result: dict[str, Any], kinds: str, words: str, most: int
) -> str | None:
    """None if the failure is of one of the kinds, has the words, is shrunk, and replays."""
    failure = result.get("failure")
    if not failure:
        return "it passed"
    told = f"{result['reason']}; {failure.get('cause', '')}"
    if failure["kind"] not in kinds.split() or not re.search(words, told):
        return f"{failure['kind']}: {told}: {failure['case']}"
    if elements_of(failure) > most:
        return f"not shrunk: {failure['case']}"
    again = replayed(ulpbench, result)
    if again["verdict"] != "fail" or not result["reason"].endswith(again["reason"]):
        return f"{failure['replay']} gives {again.get('reason')}, not {result['reason']}"
    return None
