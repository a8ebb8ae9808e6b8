"""Which kernel `pick` calls the most accurate, where none is within the budget."""


def off_by(ulp, slow=0):
    """An exp whose error is that many ULP, by a C expression of `n`."""
    return f"""#include <math.h>
    void off_expf(const float *x, float *y, unsigned long n) {{
      for (volatile int i = 0; i < {slow};) i++;
      for (unsigned long i = 0; i < n; i++) {{
        union {{ float f; int i; }} r = {{(float)exp(x[i])}};
        r.i += isnormal(r.f) && r.f < 1e38f ? ({ulp}) : 0;
        y[i] = r.f;
      }}
    }}"""


def called_most_accurate(ulpbench, kernels):
    backends = [
        f"--backend={ulpbench.compile(name, source)}:off_expf" for name, source in kernels.items()
    ]
    call = ["--op=exp", "--types=f32", "--claim=max_ulp=20", "--claim=domain=-80:80"]
    shapes = ["--shape=100", "--shape=200"]
    picks = ulpbench("pick", *backends, *call, *shapes, "--max-ulp=0.1", status=1).results
    assert [pick["verdict"] for pick in picks] == ["fail", "fail"]
    return {p["backend"].split(".")[0] for p in picks if "is the most accurate" in p["reason"]}


def test_one_kernel_is_the_most_accurate_over_all_shapes(ulpbench):
    kernels = {"uneven": off_by("n == 100 ? 1 : 9"), "even": off_by(3)}
    assert called_most_accurate(ulpbench, kernels) == {"even"}


def test_a_tie_goes_to_the_faster(ulpbench):
    kernels = {"slow": off_by(2, slow=300000), "quick": off_by(2)}
    assert called_most_accurate(ulpbench, kernels) == {"quick"}


def test_an_emulated_backend_is_not_also_the_most_accurate(release):
    both = ["--backend=neon", "--backend=scalar", "--op=exp", "--types=f32", "--shape=9"]
    picks = release("pick", *both, "--max-ulp=0.01", status=1).results
    assert sorted(("most accurate" in pick["reason"]) for pick in picks) == [False, True]
