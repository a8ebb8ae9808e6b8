"""The page, in headless Chromium."""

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


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 360)])
def test_every_chart_is_drawn_within_the_screen(show, reporter, scheme, width):
    viewport = {"width": width, "height": 700}
    page = show(reporter.with_every_field(), color_scheme=scheme, viewport=viewport)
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


def test_pareto_front(show, reporter):
    kernels = {"quick": (1, 4), "beaten": (2, 4), "close": (3, 1), "broken": (0.5, 0.5)}
    results = [reporter.timed(name, *figures) for name, figures in kernels.items()]
    counted = {"execution": "emulated", "count_per_element": 0.1, "count_unit": "packets"}
    results += [reporter.timed("counted", 0.1, 0.1, **counted)]
    page = show([*results, reporter.result(variant="broken", verdict="fail")])
    page.wait_for_selector("#tradeoff .front")
    front = page.locator("#tradeoff .front").all_text_contents
    assert [tip.split(":")[0] for tip in front()] == ["avx2 quick", "avx2 close"]
    page.select_option("#tradeoff [aria-label=Measure]", "counts of packets")
    assert front() == ["avx2 counted: 0.1 packets per element (not time), 0.1 ULP"]


def test_tables_sort_and_filter(show, reporter):
    errors = {"a": 9, "b": None, "c": 10, "d": 2e6, "e": 0.5, "f": 3, "g": 1}
    page = show([reporter.result(variant=v, max_ulp=e, elements=1) for v, e in errors.items()])
    for order in ("egfacdb", "bdcafge"):
        page.click("#accuracy th:has-text('max error')")
        assert "".join(column(page, "accuracy", 4)) == order
    page.fill("#accuracy input", "AVX2 10.000")
    assert column(page, "accuracy", 4) == ["c"]


def test_failures_read_without_javascript(show, reporter):
    page = show(reporter.with_every_field(), java_script_enabled=False)
    assert page.inner_text("h1") == "Failed"
    assert "ulpbench replay 'a b'" in page.inner_text("#failures")
    assert "avx2 default" in page.inner_text("#advice")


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
    page.fill("#accuracy input", "n=1111 bad")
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
    plots = page.locator("#error-by-input svg").all()
    assert [plot.get_attribute("aria-label") for plot in plots] == axes
    inputs = [float(tip.split()[-1]) for tip in plots[-1].locator(".dot").all_text_contents()]
    assert min(inputs) < 1e-3
    assert max(inputs) > 1e30 if function == "logf" else 0.9 < max(inputs) < 1
