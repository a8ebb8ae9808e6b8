"""The page, in headless Chromium."""

import itertools
import math
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHARTS = ["tradeoff", "throughput", "error-by-input", "error-by-length", "intervals"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def ulpbench(release):
    """The sanitized build would write the same page."""
    return release


@pytest.fixture
def show(browser, reporter):
    """Opens a report of the results. It may raise no error, and ask for no other file."""
    trouble = []

    def open_page(results, **options):
        reporter.ulpbench("report", reporter.save(results), "--output=report.html", status=None)
        address = reporter.path("html").as_uri()
        page = browser.new_page(offline=True, **options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []


def column(page, section, number):
    return page.locator(f"#{section} td:nth-child({number})").all_text_contents()


def sized(reporter, shape, variant="default", rate=50, **fields):
    size = 8 * math.prod(map(int, shape.split(":")[0].split("x")))
    return reporter.timed(
        variant, 8 / rate, 1, shape=shape, bytes=size, gb_per_second=rate, **fields
    )


def boxes(page, selector):
    return [each.bounding_box() for each in page.locator(selector).all()]


def overlap(a, b):
    sides = [("x", "width"), ("y", "height")]
    return all(min(a[at] + a[by], b[at] + b[by]) - max(a[at], b[at]) > 2.5 for at, by in sides)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 360)])
def test_every_chart_is_drawn_within_the_screen(show, reporter, scheme, width):
    viewport = {"width": width, "height": 700}
    results = [*reporter.with_every_field(), sized(reporter, "80x9")]
    page = show(results, color_scheme=scheme, viewport=viewport)
    for chart in CHARTS:
        page.wait_for_selector(f"#{chart} .dot")
    assert "90%" in page.inner_text("#histograms")
    assert {"L1", "L2", "copy limit"} <= set(page.locator("#throughput text").all_text_contents())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
    assert (red < 128) == (scheme == "dark")


def test_sections_without_data_are_left_out(show, reporter):
    page = show([reporter.result()])
    assert page.locator("nav a").all_text_contents() == ["advice", "accuracy", "machine"]


def test_the_first_screen_answers(show, reporter):
    results = [reporter.result(op=f"op{i}") for i in range(40)]
    failed = {"op": "gelu", "verdict": "fail", "reason": "is off by much " * 20}
    results += [reporter.result(variant=f"v{i // 3}", **failed) for i in range(30)]
    results += [
        reporter.timed("default", 0.125, 4.5, bound_ulp=6, speedup=1.5, fastest_peer="rival")
    ]
    page = show(results, viewport={"width": 1280, "height": 720})
    assert page.inner_text(".cpu") == "Some CPU"
    headlines = page.locator("header li").all_inner_texts()
    assert [line.split()[4] for line in headlines[:3]] == ["v0", "v1", "v2"]
    assert headlines[3:] == ["and 27 more"]
    first, second, *_ = (
        " ".join(row.split()) for row in page.locator("#summary tbody tr").all_inner_texts()
    )
    assert first.startswith("gelu f32 10 failed")
    for figures in ["softmax f32 1 passed", "4.500 ULP of 6", "0.125 ns/element", "1.50x rival"]:
        assert figures in second
    assert page.get_attribute("#summary .meter", "style") == "--share: 75%"
    last = boxes(page, "#summary tbody tr")[-1]
    assert last["y"] + last["height"] < 720


def test_the_summary_leads_to_an_operations_charts(show, reporter):
    page = show([reporter.timed("a", 1, 1, op="add"), reporter.timed("a", 1, 1)])
    page.wait_for_selector("#tradeoff .dot")
    assert page.input_value("#tradeoff [aria-label=Operation]") == "softmax f32"
    page.click("#summary a:text('add')")
    assert page.input_value("#tradeoff [aria-label=Operation]") == "add f32"


def test_throughput_does_not_mix_shapes(show, reporter):
    families = {
        "Nx1024": ["1x1024", "16x1024", "64x1024"],
        "1xN": ["1x1024", "1x32000"],
        "Nx1024:1x1024": ["4x1024:1x1024", "8x1024:1x1024"],
    }
    shapes = dict.fromkeys([*itertools.chain(*families.values()), "6553x10"])
    results = [sized(reporter, shape) for shape in shapes]
    results += [sized(reporter, "32x1024", axis=0), sized(reporter, "2x1024", input="masked")]
    page = show(results)
    page.wait_for_selector("#throughput .dot")
    menu = page.locator("#throughput [aria-label=Shapes]")
    assert (menu.input_value(), menu.locator("option").count()) == ("Nx1024", len(families))
    for family, members in families.items():
        menu.select_option(family)
        tips = page.locator("#throughput .dot").all_text_contents()
        assert tips == [f"avx2 default, {shape}: 50 GB/s" for shape in members]
    unrelated = show([sized(reporter, shape) for shape in ["1024x10", "64x1024", "1x32000"]])
    assert unrelated.locator("#throughput").count() == 0


@pytest.mark.parametrize("width", [1280, 360])
def test_sixteen_long_names_stay_apart(show, reporter, width):
    names = [f"rr{i % 2}_p{i // 2}" for i in range(16)]
    results = [
        sized(
            reporter, shape, f"xnn_f32_raddstoreexpminusmax_ukernel__avx512f_{name}_u64", 90 - 4 * i
        )
        | {"max_ulp": 17 - i}
        for i, name in enumerate(names)
        for shape in ("1x1024", "64x1024")
    ]
    page = show(results, viewport={"width": width, "height": 700})
    page.wait_for_selector("#throughput .dot")
    for chart in ("#tradeoff", "#throughput"):
        assert page.locator(f"{chart} .legend span").all_text_contents() == names
        assert page.inner_text(f"{chart} .common").endswith("ukernel__avx512f_…_u64")
        uncoloured = page.locator(f"{chart} .legend .marker").evaluate_all(
            "all => all.map((each) => each.getAttribute('d') + each.parentNode.classList)"
        )
        assert len(set(uncoloured)) == 16
        texts = boxes(page, f"{chart} .label") + boxes(page, f"{chart} .legend :is(span, small)")
        assert not any(overlap(*pair) for pair in itertools.combinations(texts, 2))
        assert all(0 <= box["x"] <= width - box["width"] for box in texts)
    assert page.locator("#tradeoff .label").count() >= 4
    page.click("#throughput .legend button:has-text('rr1_p4')")
    bright = page.locator("#throughput .dot:not(.faded)").all_text_contents()
    assert len(bright) == 2 and all("rr1_p4" in tip for tip in bright)


def test_past_sixteen_kernels_the_front_keeps_its_names(show, reporter):
    page = show([reporter.timed(f"v{i}", 1 + i, 0.5 if i == 29 else 2) for i in range(30)])
    page.wait_for_selector("#tradeoff .dot")
    assert page.locator("#tradeoff .dot").count() == 30
    named = page.locator("#tradeoff .legend span").all_text_contents()
    assert named == [f"avx2 v{i}" for i in [*range(15), 29]]


def test_no_tick_is_cut_off(show, reporter):
    page = show([reporter.timed("a", 7, 0.5), reporter.timed("b", 7.5, 2e7)])
    page.wait_for_selector("#tradeoff .dot")
    [plot] = boxes(page, "#tradeoff svg[role]")
    assert all(box["x"] >= plot["x"] - 1 for box in boxes(page, "#tradeoff text"))
    assert {"6", "7", "8", "1e5"} <= set(page.locator("#tradeoff text").all_text_contents())


def test_pareto_front(show, reporter):
    kernels = {"quick": (1, 4), "beaten": (2, 4), "close": (3, 1), "broken": (0.5, 0.5)}
    results = [reporter.timed(name, *figures) for name, figures in kernels.items()]
    counted = {"execution": "emulated", "count_per_element": 0.1, "count_unit": "packets"}
    results += [reporter.timed("counted", 0.1, 0.1, **counted)]
    page = show([*results, reporter.result(variant="broken", verdict="fail")])
    page.wait_for_selector("#tradeoff .front")
    front = page.locator("#tradeoff .front").all_text_contents
    assert {tip.split(":")[0] for tip in front()} == {"avx2 quick", "avx2 close"}
    page.select_option("#tradeoff [aria-label=Measure]", "counts of packets")
    assert front() == ["avx2 counted: 0.1 packets per element (not time), 0.1 ULP"]


def test_tables_sort_and_filter(show, reporter):
    errors = {"a": 9, "b": None, "c": 10, "d": 2e6, "e": 0.5, "f": 3, "g": 1}
    page = show([reporter.result(variant=v, max_ulp=e, elements=1) for v, e in errors.items()])
    for order in ("egfacdb", "bdcafge"):
        page.click("#accuracy th:has-text('max error')")
        assert "".join(column(page, "accuracy", 4)) == order
    page.fill("#accuracy [type=search]", "AVX2 10.000")
    assert column(page, "accuracy", 4) == ["c"]


def test_details_show_on_demand(show, reporter):
    page = show([reporter.result(raw_max_ulp=1.42e37)])
    assert "e+37" not in page.inner_text("#accuracy")
    page.check("#accuracy [type=checkbox]")
    assert "1.42e+37" in page.inner_text("#accuracy")


def test_failures_read_without_javascript(show, reporter):
    page = show(reporter.with_every_field(), java_script_enabled=False)
    assert page.inner_text("h1") == "Failed"
    assert "ulpbench replay 'a b'" in page.inner_text("#failures")
    assert "avx2 default" in page.inner_text("#advice")
    assert "1 failed" in page.inner_text("#summary")


def test_hostile_names_stay_text(show, reporter, hostile_names):
    page = show([each for name in hostile_names for each in reporter.named(name)])
    page.wait_for_selector("#tradeoff .dot")
    assert page.locator("dd.replay").all_text_contents() == list(hostile_names.values())
    variants = page.locator("#histograms [aria-label=Operation] option").all_text_contents()
    assert variants == [f"softmax f32 {shown}" for shown in hostile_names.values()]
    assert page.evaluate("[window.owned, document.scripts.length, document.images.length]") == [
        None,
        2,
        0,
    ]


@pytest.mark.parametrize("odd", [0, -1, 9e307, 1e-320, "text"])
def test_odd_figures_do_not_stop_the_page(show, reporter, odd):
    def changed(value):
        if isinstance(value, dict):
            return {key: changed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [changed(each) for each in value]
        return odd if isinstance(value, int | float) else value

    page = show(changed(reporter.with_every_field()) + reporter.with_every_field())
    page.wait_for_selector("#intervals .dot")


def test_ten_thousand_results(show, reporter):
    some = reporter.with_every_field()
    results = [each | {"params": f"n={i}"} for i in range(10000 // len(some) + 1) for each in some]
    page = show(results)
    page.wait_for_selector("#tradeoff .dot")
    page.fill("#accuracy [type=search]", "n=1111 bad")
    assert column(page, "accuracy", 4) == ["bad"]
    assert page.locator("tr").count() < 200


@pytest.mark.parametrize(
    ("function", "axes"),
    [
        ("logf", ["positive x, by size"]),
        ("asinf", ["x", "negative x, by size", "positive x, by size"]),
    ],
)
def test_a_function_gets_axes_that_suit_its_range(show, ulpbench, function, axes):
    call = [f"--backend=libm.so.6:{function}", "--shape=4096"]
    page = show(ulpbench("verify", *call).results)
    page.wait_for_selector("#error-by-input .dot")
    plots = page.locator("#error-by-input svg[role]").all()
    assert [plot.get_attribute("aria-label") for plot in plots] == axes
    inputs = [float(tip.split()[-1]) for tip in plots[-1].locator(".dot").all_text_contents()]
    assert min(inputs) < 1e-3
    assert max(inputs) > 1e30 if function == "logf" else 0.9 < max(inputs) < 1


def test_a_long_page_is_packed_and_loses_nothing(show, reporter, hostile_names):
    name = next(iter(hostile_names))
    parts = [{"output": "y", "inputs": f"kind{i}", "length": 4, "max_ulp": i} for i in range(3000)]
    curve = [{"input": i, "max_ulp": 1} for i in range(30000)]
    page = show([reporter.result(variant=name + "é", parts=parts, error_by_input=curve)])
    assert reporter.path("html").stat().st_size < 250_000
    page.wait_for_selector("#error-by-input .dot")
    page.fill("#parts [type=search]", "kind2999")
    assert column(page, "parts", 4) == [name + "é"]
    assert page.evaluate("window.owned") is None
