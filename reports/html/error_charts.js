// The charts of error. Each `draw` function takes results and a width, and returns nodes.

const PIXELS_PER_POINT = 7;
const PIXELS_PER_MARKER = 110;
const LEAST_ERROR = 0.01; // that a file can show
// A function whose errors go on past the first gets an even axis only as far as the second.
const [WIDEST_EVEN, USUAL_EVEN] = [1024, 8];

function errorAxis(errors, unit) {
  const scale = wideScale([0, 0.5, ...errors.filter(Number.isFinite)]);
  return { ...scale, title: `max error, ${unit}` };
}

const curveOf = (rows, key) =>
  rows.flatMap((row) => row[key])
    .filter(([x]) => x !== null)
    .map(([x, error]) => [x, error ?? Infinity])
    .sort(([a], [b]) => a - b);

// Of the points that fall on one step of an axis, keeps the one with the largest error.
function thinned(curve, place) {
  const steps = groupBy(curve, ([x]) => Math.round(place(x) / PIXELS_PER_POINT));
  return [...steps.values()].map((some) => some.reduce((a, b) => (b[1] > a[1] ? b : a)));
}

// One plot of the points that `keeps` takes, or nothing if it takes none.
function errorPlot(series, key, width, scaleOf, title, keeps = () => true) {
  const curves = series.map(({ rows }) => curveOf(rows, key).filter(([x]) => keeps(x)));
  if (!curves.flat().length) return "";
  const { unit, bound_ulp: bound } = series[0].rows[0];
  const errors = curves.flat().map(([, error]) => error);
  // The bound is drawn if all share it, and it would not flatten their curves.
  const showsBound = bound < 10 * most(errors) &&
    series.every(({ rows }) => rows.every((row) => row.bound_ulp === bound));
  const plot = new Plot(
    width,
    { ...scaleOf(curves.flat().map(([x]) => x)), title },
    errorAxis(showsBound ? [...errors, bound] : errors, unit),
  );
  if (showsBound) plot.level(bound, "bound");
  series.forEach((each, i) => {
    const curve = thinned(curves[i], plot.x);
    plot.line(curve, "curve", each);
    // Few points show a marker, and each series others, so that curves which coincide all show.
    const stride = Math.ceil(curve.length * PIXELS_PER_MARKER / width);
    const first = Math.floor(stride * i / series.length);
    curve.forEach(([x, error], j) => {
      const tip = `${each.name}: ${figure(error)} ${unit} at ${figure(x)}`;
      plot.dot([x, error], 4, each, tip, j % stride !== first && error < Infinity && "unseen");
    });
  });
  if (errors.includes(Infinity)) {
    plot.text(plot.left - 6, plot.top + 4, "∞", "end", "label");
  }
  return plot.node;
}

function drawErrorsByLength(rows, width) {
  const series = seriesOf(rows);
  const plot = errorPlot(series, "error_by_length", width, (x) => logScale(x, 2), "row length");
  return [plot, legend(series, { withLines: true }), seriesLeftOut(rows)];
}

// The errors show a function's range: they end where it is undefined, saturates or overflows.
// So it gets an even axis as far as that, and a logarithmic one for each sign. One that takes
// every size of one sign, as log does, needs only the latter.
function plotsOfFunction(series, width, name) {
  const points = series.flatMap(({ rows }) => curveOf(rows, "error_by_input"));
  const live = points.filter(([, error]) => error > LEAST_ERROR).map(([x]) => x);
  const inputs = live.length ? live : points.map(([x]) => x);
  const [low, high] = [least(inputs), most(inputs)];
  const plot = (share, scaleOf, title, from, to) =>
    errorPlot(series, "error_by_input", width * share, scaleOf, title, (x) => x >= from && x <= to);
  const near = (end) => (Math.abs(end) > WIDEST_EVEN ? Math.sign(end) * USUAL_EVEN : end);
  const isOneSided = low > 0 || high < 0;
  const toBinsEnds = (middles) => linearScale(middles.map((x) => x * 1.04));
  const even = isOneSided && Math.max(-low, high) > WIDEST_EVEN ?
    "" :
    plot(1, toBinsEnds, name, near(low), near(high));
  const share = isOneSided || width < 700 ? 1 : 0.5;
  const bySize = [
    low < 0 ? plot(share, sizeScale, `negative ${name}, by size`, low, -Number.MIN_VALUE) : "",
    high > 0 ? plot(share, sizeScale, `positive ${name}, by size`, Number.MIN_VALUE, high) : "",
  ];
  return [even, html("div", { class: "beside" }, bySize)];
}

// Along an axis the bins are evenly spaced whole numbers.
function drawErrorsByInput(rows, width) {
  const series = seriesOf(rows);
  const name = rows[0].error_input ?? "input";
  const inputs = curveOf(rows, "error_by_input").map(([x]) => x);
  const isEven = inputs.every((x) => x % 4 === 0 && Math.abs(x) <= 128);
  const plots = isEven ? [errorPlot(series, "error_by_input", width, linearScale, name)] :
                         plotsOfFunction(series, width, name);
  return [...plots, legend(series, { withLines: true }), seriesLeftOut(rows)];
}

function drawHistograms(rows) {
  const series = seriesOf(rows);
  const bins = most(rows.map((row) => row.histogram.findLastIndex(([, count]) => count > 0))) + 1;
  const tile = (look, row) => {
    const total = row.histogram.reduce((sum, [, count]) => sum + count, 0);
    const bar = ([edge, count]) => {
      const share = count / total || 0;
      const percent = share < 0.001 ? "<0.1" : (100 * share).toFixed(share < 0.1 ? 1 : 0);
      return html(
        "div",
        { title: countText(count, "element") },
        html("span", {}, share ? `${percent}%` : ""),
        html("i", { style: `height: ${share && Math.max(60 * share, 2)}px` }),
        html("span", {}, edge === null ? "more" : `≤${figure(edge)}`),
      );
    };
    return html(
      "figure",
      { style: look.style },
      html("figcaption", { title: look.name }, look.short, ": max ",
           `${figure(row.max_ulp ?? Infinity)} ${row.unit}`,
           row.failed ? html("b", { class: "fail" }, " failed") : ""),
      html("div", { class: "bars" }, row.histogram.slice(0, Math.max(bins, 4)).map(bar)),
    );
  };
  const tiles = (own) => own.flatMap((each) => each.rows.map((row) => tile(each, row)));
  return [html("div", { class: "tiles" }, underCommonWords(series, tiles)), seriesLeftOut(rows)];
}
