"""A default verify reaches the code that libraries run: large tensors, threads and old contents."""

import os

import numpy as np
import pytest
from small_kernels import PRELUDE, backend, kinds, replayed

# rmax is the cheapest operation along a row, and it gets the same shapes as softmax.
LARGE = {
    "from_2_22": "rows * n >= 1 << 22 && rows > 1",
    "from_2_25": "rows * n >= 1 << 25",
    "vocabularies": "rows >= 4 && n > 32768",
    "square": "rows >= 512 && n >= 512",
    "short_rows": "rows >= 1 << 20",
    "second_level_cache": "rows > 8 && rows * n > 1 << 18 && rows * n <= 1 << 19",
    "remainder": "rows * n >= 1 << 18 && rows > 1 && rows % call->threads",
    "large_remainder": "rows * n >= 1 << 24 && rows % call->threads",
    "nine_threads": "call->threads > 8",
    "all_threads": "call->threads == 64",
    "masked_on_threads": "call->threads > 1 && rows * n >= 1 << 18 && has_masked_row(x, rows, n)",
    "negative": "rows > 1 && rows * n >= 1 << 22 && has_negative_row(x, rows, n)",
    "never": "0",
}
ROW_KINDS = """
#define HAS(name, condition) static int has_##name##_row(const float *x, size_t rows, size_t n) { \\
  for (; rows--; x += n) if (condition) return 1;                                                \\
  return 0; }
HAS(masked, x[n - 1] == -INFINITY)
HAS(negative, peak_of(x, n) < -50)
"""


def test_faults_of_large_tensors_and_many_threads(release):
    loop = "for (size_t r = !!({}); r < rows; r++) y[r] = peak_of(x + r * n, n);"
    library = backend(
        release, "rmax", {name: loop.format(when) for name, when in LARGE.items()}, ROW_KINDS
    )
    results = release("verify", "--backend", library, status=1).results
    assert kinds(results) == {name: "unwritten" for name in LARGE} | {"never": None}
    for result in results[:-1]:
        assert replayed(release, result)["verdict"] == "fail"
    quick = release("verify", "--backend", library, "--variant=from_2_22", "--quick").results
    assert quick[0]["sample_name"] == "default, no large tensors"


def test_a_file_reaches_the_kernel_whole(ulpbench):
    wrong = "if (rows * n >= 1 << 22) y[rows - 1] += 1;"
    right = "for (size_t r = 0; r < rows; r++) y[r] = peak_of(x + r * n, n);"
    library = backend(ulpbench, "rmax", {"right": right, "wrong": right + wrong})
    x = ulpbench.save("x.npy", np.random.default_rng(1).random((8200, 1024), np.float32))
    right, wrong = ulpbench("verify", "--backend", library, "--input", x, status=1).results
    assert (right["verdict"], right["elements"]) == ("pass", 8200)
    assert wrong["verdict"] == "fail" and "large tensor" in wrong["failure"]["cause"]
    assert wrong["worst"]["element"].endswith("[8199, 0]")


TASKS = """
static volatile double shared_sum;
static void with_static_sum(void *context, size_t row) {
  const job *j = context;
  const float *x = j->x + row * j->n, peak = peak_of(x, j->n);
  float *y = j->y + row * j->n;
  shared_sum = 0;
  for (size_t i = 0; i < j->n; i++) shared_sum += y[i] = expf(x[i] - peak);
  for (size_t i = 0; i < j->n; i++) y[i] /= shared_sum;
}

static double part_of(job *j, size_t task) {
  double part = 0;
  for (size_t i = j->n * task / j->tasks; i < j->n * (task + 1) / j->tasks; i++)
    part += j->y[i] = expf(j->x[i] - j->peak);
  return part;
}
static void add_on_stack(void *j, size_t task) {
  const double part = part_of(j, task);
  ((job *)j)->sum += part;
}
static void add_on_heap(void *j, size_t task) {
  const double part = part_of(j, task);
  *((job *)j)->heap_sum += part;
}
static void add_under_lock(void *context, size_t task) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  job *j = context;
  const double part = part_of(j, task);
  pthread_mutex_lock(&lock);
  j->sum = (float)(j->sum + part); // so the bits depend on the order
  pthread_mutex_unlock(&lock);
}

static void split_rows(const ulpb_call *call, ulpb_task *task) {
  OPERANDS;
  for (; rows--; x += n, y += n) {
    job j = {x, y, peak_of(x, n), .n = n, .tasks = call->threads, .heap_sum = calloc(1, 8)};
    call->parallel_for(call, task, &j, j.tasks);
    for (size_t i = 0; i < n; i++) y[i] /= j.sum + *j.heap_sum;
    free(j.heap_sum);
  }
}

static void raise_peak(void *context, size_t task) {
  job *j = context;
  const size_t from = j->n * task / j->tasks;
  const float peak = peak_of(j->x + from, j->n * (task + 1) / j->tasks - from);
  if (!(peak <= j->peak) && j->peak == j->peak) j->peak = peak;
}

static float buffers[64][300];
static void through_buffer(void *context, size_t row) {
  const job *j = context;
  softmax_rows(j->x + row * j->n, buffers[row % j->tasks], 1, j->n);
  memcpy(j->y + row * j->n, buffers[row % j->tasks], 4 * j->n);
}
"""
RACES = {
    "static_sum": "call->parallel_for(call, with_static_sum, &(job){x, y, .n = n}, rows);",
    "stack_sum": "split_rows(call, add_on_stack);",
    "heap_sum": "split_rows(call, add_on_heap);",
    "maximum": """for (; rows--; x += n, y += n) {
          job j = {x, y, -INFINITY, .n = n, .tasks = call->threads};
          call->parallel_for(call, raise_peak, &j, j.tasks);
          for (size_t i = 0; i < n; i++) j.sum += y[i] = expf(x[i] - j.peak);
          for (size_t i = 0; i < n; i++) y[i] /= j.sum;
        }""",
    "buffer_of_four": """job j = {x, y, .n = n, .tasks = 4};
        call->parallel_for(call, through_buffer, &j, rows);""",
    "buffer_by_index": """job j = {x, y, .n = n, .tasks = call->threads};
        call->parallel_for(call, through_buffer, &j, rows);""",
}


def test_races_fail_and_replay(ulpbench):
    library = backend(
        ulpbench, "softmax", RACES | {"locked": "split_rows(call, add_under_lock);"}, TASKS
    )
    results = ulpbench("verify", "--backend", library, "--shape=12x300", status=1).results
    assert kinds(results) == dict.fromkeys(RACES, "race") | {"locked": None}
    for result in results[:-1]:
        assert "right when its tasks run in turn" in result["reason"]
        assert replayed(ulpbench, result)["failure"]["kind"] == "race"


def test_a_default_verify_finds_a_race_even_on_one_processor(release):
    def on_one_processor():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    library = backend(release, "softmax", {"stack_sum": RACES["stack_sum"]}, TASKS)
    outcome = release("verify", "--backend", library, status=1, preexec_fn=on_one_processor)
    assert kinds(outcome.results) == {"stack_sum": "race"}


def test_a_librarys_own_threads_may_add_in_any_order(release):
    """Its bits change from call to call, and each result is within the budget."""
    helpers = "static void *idle(void *unused) { return unused; } static unsigned calls;"
    drift = "softmax_rows(x, y, rows, n); if (++calls == 1 && y[0] > 1e-9f) y[0] *= 1 + 0x1p-23f;"
    thread = "pthread_t id; pthread_create(&id, NULL, idle, NULL); pthread_join(id, NULL);"
    for body, kind in [(thread + drift, None), (drift, "history")]:
        library = backend(release, "softmax", {"drifts": body}, helpers)
        outcome = release("verify", "--backend", library, "--values=1,2,3", status=None)
        assert kinds(outcome.results) == {"drifts": kind}


def test_what_an_output_held_must_not_matter(ulpbench):
    loop = "for (size_t i = 0; i < rows * n; i++) y[i] = {};"
    kernels = {
        "times_zero": loop.format("0 * y[i] + expf(x[i])"),
        "maximum": loop.format("y[i] > expf(x[i]) ? y[i] : expf(x[i])"),
    }
    library = backend(ulpbench, "exp", kernels)
    results = ulpbench("verify", "--backend", library, "--shape=3x5", status=1).results
    assert [r["verdict"] for r in results] == ["fail", "fail"]
    assert results[0]["failure"]["kind"] == "earlier_contents"
    assert [replayed(ulpbench, r)["verdict"] for r in results] == ["fail", "fail"]
    given = ulpbench("verify", "--backend", library, "--variant=times_zero", "--values=1", status=1)
    assert kinds(given.results) == {"times_zero": "earlier_contents"}


def test_what_a_kernel_keeps_by_address_or_size(release):
    kernels = {
        "by_size": """static size_t count, length;
            if (count != rows * n || count < 4096) count = rows * n, length = n;
            while (rows--) y[rows] = peak_of(x + rows * n, n < length ? n : length);""",
        "by_address": """static const float *seen; static size_t length; static float peak;
            if (x != seen || n != length || n < 256) seen = x, length = n, peak = peak_of(x, n);
            for (size_t r = 0; r < rows; r++) y[r] = r ? peak_of(x + r * n, n) : peak;""",
    }
    results = release("verify", "--backend", backend(release, "rmax", kernels), status=1).results
    assert kinds(results) == dict.fromkeys(kernels, "history")
    assert [replayed(release, r)["verdict"] for r in results] == ["fail", "fail"]


@pytest.mark.parametrize(("flags", "status"), [("ULPB_BOUNDED_DOMAIN", 0), ("0", 1)])
def test_flags_hold_without_a_bound(ulpbench, flags, status):
    source = f"""{PRELUDE}
        static void run(const ulpb_call *call) {{
          OPERANDS;
          for (size_t i = 0; i < rows * n; i++) y[i] = fabsf(x[i]) <= 10 ? expf(x[i]) : 7;
        }}
        static const ulpb_claim CLAIM = {{sizeof CLAIM, {flags}, ULPB_NO_BOUND, -10, 10}};
        static const ulpb_kernel ROWS[] = {{{{"exp", "f32", "default", NULL, &CLAIM, run}}}};
        ULPB_EXPORT(ROWS);"""
    library = ulpbench.compile("mine", source)
    ulpbench("verify", "--backend", library, "--values=1,20", status=status)
    assert "nan" not in ulpbench("list", "--backend", library).stdout


def test_a_looser_bound_forbids_nothing_new(ulpbench):
    flush = "softmax_rows(x, y, rows, n); while (n--) y[n] *= y[n] >= 0x1p-126f;"
    library = backend(ulpbench, "softmax", {"flushes": flush})
    for bound in ([], ["--max-ulp=100"]):
        [result] = ulpbench("verify", "--backend", library, "--values=0,-90", *bound).results
        assert "flushes subnormal results to 0" in result["notes"]


def test_errors_are_kept_apart(ulpbench):
    """The sum errs only on masked rows, and y on all."""
    body = """float *sum = call->outputs[1]->data; const float *peak = call->inputs[1]->data;
        for (size_t r = 0; r < rows; r++, x += n, y += n) {
          double total = 0; int masked = 0;
          for (size_t i = 0; i < n; i++) {
            const double term = exp((double)x[i] - peak[r]);
            y[i] = term < 0x1p-126 ? 0 : term * (1 + 0x1p-22);
            total += term, masked |= x[i] == -INFINITY;
          }
          sum[r] = total * (masked ? 1 + 0x1p-22 : 1);
        }"""
    library = backend(ulpbench, "raddstoreexpminusmax", {"uneven": body})
    [result] = ulpbench("verify", "--backend", library, "--shape=40x10").results
    parts = {(p["output"], p["length"], p["inputs"]): p["max_ulp"] for p in result["parts"]}
    assert parts["y", 16, "ordinary"] > 2 and parts["sum", 16, "masked"] > 2
    assert parts["sum", 16, "ordinary"] <= 0.5001
    assert [output["name"] for output in result["outputs"]] == ["y", "sum"]


def test_a_row_above_its_max_is_no_fault_of_the_kernel(ulpbench):
    selection = ["--backend=scalar", "--op=raddstoreexpminusmax", "--variant=default"]
    [result] = ulpbench("verify", *selection, "--values=1,2", "--values=-100", status=2).results
    assert (result["verdict"], result["reason_code"]) == ("skip", "nothing_judged")


def test_a_nan_soon_after_a_late_peak(release):
    """As an online kernel may lose it while it rescales."""
    body = """for (size_t r = 0; r < rows; r++, x += n) {
      y[r] = peak_of(x, n);
      for (size_t i = n / 4 + 16; n > 300 && i < n; i++)
        if (x[i - 16] == 100 && x[i] != x[i]) y[r] = 100;
    }"""
    library = backend(release, "rmax", {"loses_nan": body})
    [result] = release("verify", "--backend", library, "--quick", status=1).results
    assert result["failure"]["kind"] == "special_value"
