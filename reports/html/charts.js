// The charts. Each `draw` function takes results and a width, and returns nodes.

const MOST_SERIES = 16;
const MOST_INTERVALS = 30;
const PIXELS_PER_POINT = 7;
const LEAST_ERROR = 0.01; // that a file can show
// A function whose errors go on past the first gets an even axis only as far as the second.
const [WIDEST_EVEN, USUAL_EVEN] = [1024, 8];

function legend(rows) {
  const entry = ([name, [row]]) =>
    html("span", { style: colourOf(row) }, "● ", html("b", {}, name));
  return html("div", { class: "legend" }, [...groupBy(rows, (row) => row.backend)].map(entry));
}

const leftOut = (rows, limit) => rows.length > limit ?
  html("p", { class: "readout" }, `${limit} of ${rows.length} are drawn.`) :
  "";

function errorAxis(errors, unit) {
  const scale = wideScale([0, 0.5, ...errors.filter(Number.isFinite)]);
  return { ...scale, title: `max error, ${unit}` };
}

// The kernels that no other beats in both cost and error, cheapest first.
function paretoFront(rows) {
  const front = [];
  const sound = rows.filter((row) => !row.failed);
  for (const row of sound.sort((a, b) => costOf(a) - costOf(b) || a.max_ulp - b.max_ulp)) {
    if (!front.length || row.max_ulp < front.at(-1).max_ulp) front.push(row);
  }
  return front;
}

function drawTradeoff(rows, width) {
  const across = { ...logScale(rows.map(costOf)), title: costName(rows[0]) };
  const plot = new Plot(width, across, errorAxis(rows.map((row) => row.max_ulp), rows[0].unit));
  const at = (row) => [costOf(row), row.max_ulp];
  const cost = (row) => `${figure(costOf(row))} ${costName(row)}`;
  const tip = (row) =>
    `${kernelOf(row)}: ${cost(row)}, ${figure(row.max_ulp)} ${row.unit}` +
    (row.failed ? "; this kernel failed" : "");
  const front = paretoFront(rows);
  const step =
    (row, i) => [at(row), [i + 1 < front.length ? costOf(front[i + 1]) : Infinity, row.max_ulp]];
  plot.line(front.flatMap(step), "guide");
  for (const row of rows.filter((row) => !front.includes(row))) {
    plot.dot(at(row), 4.5, row.failed ? "hollow" : "behind", colourOf(row), tip(row));
  }
  for (const row of front) plot.dot(at(row), 6, "front", colourOf(row), tip(row));
  for (const row of front) plot.label(at(row), kernelOf(row));
  return [plot.node, legend(rows)];
}

function sizeText(bytes) {
  const power = Math.min(Math.max(Math.floor(Math.log2(bytes) / 10), 0), 3);
  return `${figure(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

// The caches are the host's, and say nothing of a board behind a launcher.
function cachesOf(result) {
  const run = runs.find((run) => !result.cpu || run?.cpu === result.cpu);
  const isHost = (result.target ?? "this CPU") === "this CPU";
  return isHost ? [run?.cache_bytes].flat().filter((bytes) => Number.isFinite(bytes) && bytes > 0) :
                  [];
}

function drawThroughput(rows, width) {
  const caches = cachesOf(rows[0]);
  const sizes = [...rows.map((row) => row.bytes), ...caches];
  const rates = rows.flatMap((row) => [row.gb_per_second, row.copy_gb_per_second]);
  const plot = new Plot(
    width,
    { ...logScale(sizes, 2), title: "bytes moved per call", format: sizeText, gap: 60 },
    { ...logScale(rates.filter((rate) => rate > 0)), title: "GB/s" },
  );
  caches.forEach((bytes, level) => {
    plot.upright(bytes, "guide");
    plot.text(plot.x(bytes), plot.top - 4, `L${level + 1}`, "middle");
  });
  // Several shapes may have one size; a line goes through the best.
  const best = (some, key) =>
    [...groupBy(some.filter((row) => row[key] > 0), (row) => row.bytes)]
      .map(([bytes, same]) => [bytes, most(same.map((row) => row[key]))])
      .sort(([a], [b]) => a - b);
  const copy = best(rows, "copy_gb_per_second");
  plot.line(copy, "curve", "color: var(--muted); stroke-dasharray: 2 3");
  for (const point of copy) {
    plot.dot(point, 2.5, "", "color: var(--muted)", `copy: ${figure(point[1])} GB/s`);
  }
  if (copy.length) plot.label(copy[0], "copy limit");
  for (const own of groupBy(rows, (row) => row.backend).values()) {
    plot.line(best(own, "gb_per_second"), "curve", colourOf(own[0]));
    for (const row of own) {
      const tip = `${kernelOf(row)}, ${row.shape}: ${figure(row.gb_per_second)} GB/s`;
      plot.dot([row.bytes, row.gb_per_second], 4, row.failed ? "hollow" : "", colourOf(row), tip);
    }
  }
  return [plot.node, legend(rows)];
}

const curveOf = (row, key) =>
  row[key].filter(([x]) => x !== null).map(([x, error]) => [x, error ?? Infinity]);

// Of the points that fall on one step of an axis, keeps the one with the largest error.
function thinned(curve, place) {
  const steps = groupBy(curve, ([x]) => Math.round(place(x) / PIXELS_PER_POINT));
  return [...steps.values()].map((some) => some.reduce((a, b) => (b[1] > a[1] ? b : a)));
}

// One plot of the points that `keeps` takes, or nothing if it takes none.
function errorPlot(rows, key, width, scaleOf, title, keeps = () => true) {
  const curves = rows.map((row) => curveOf(row, key).filter(([x]) => keeps(x)));
  if (!curves.flat().length) return "";
  const plot = new Plot(
    width,
    { ...scaleOf(curves.flat().map(([x]) => x)), title },
    errorAxis(curves.flat().map(([, error]) => error), rows[0].unit),
  );
  rows.forEach((row, i) => {
    const curve = thinned(curves[i], plot.x);
    plot.line(curve, "curve", colourOf(row));
    for (const [x, error] of curve) {
      const tip = `${siteOf(row)}: ${figure(error)} ${row.unit} at ${figure(x)}`;
      const isInfinite = error === Infinity;
      plot.dot([x, error], isInfinite ? 5 : 2.5, isInfinite ? "hollow" : "", colourOf(row), tip);
    }
  });
  return plot.node;
}

function drawErrorsByLength(all, width) {
  const rows = all.slice(0, MOST_SERIES);
  const plot = errorPlot(rows, "error_by_length", width, (x) => logScale(x, 2), "row length");
  return [plot, legend(rows), leftOut(all, MOST_SERIES)];
}

// The errors show a function's range: they end where it is undefined, saturates or overflows.
// So it gets an even axis as far as that, and a logarithmic one for each sign. One that takes
// every size of one sign, as log does, needs only the latter.
function plotsOfFunction(rows, width, name) {
  const points = rows.flatMap((row) => curveOf(row, "error_by_input"));
  const live = points.filter(([, error]) => error > LEAST_ERROR).map(([x]) => x);
  const inputs = live.length ? live : points.map(([x]) => x);
  const [low, high] = [least(inputs), most(inputs)];
  const plot = (share, scaleOf, title, from, to) =>
    errorPlot(rows, "error_by_input", width * share, scaleOf, title, (x) => x >= from && x <= to);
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
function drawErrorsByInput(all, width) {
  const rows = all.slice(0, MOST_SERIES);
  const name = rows[0].error_input ?? "input";
  const inputs = rows.flatMap((row) => curveOf(row, "error_by_input")).map(([x]) => x);
  const isEven = inputs.every((x) => x % 4 === 0 && Math.abs(x) <= 128);
  const plots = isEven ? [errorPlot(rows, "error_by_input", width, wideScale, name)] :
                         plotsOfFunction(rows, width, name);
  return [...plots, legend(rows), leftOut(all, MOST_SERIES)];
}

function drawHistograms(all) {
  const rows = all.slice(0, MOST_SERIES);
  const bins = most(rows.map((row) => row.histogram.findLastIndex(([, count]) => count > 0))) + 1;
  const tile = (row) => {
    const total = row.histogram.reduce((sum, [, count]) => sum + count, 0);
    const bar = ([edge, count]) => {
      const share = count / total || 0;
      const percent = share < 0.001 ? "<0.1" : (100 * share).toFixed(share < 0.1 ? 1 : 0);
      return html(
        "div",
        { title: `${count} elements` },
        html("span", {}, share ? `${percent}%` : ""),
        html("i", { style: `height: ${share && Math.max(60 * share, 2)}px` }),
        html("span", {}, edge === null ? "more" : `≤${figure(edge)}`),
      );
    };
    return html(
      "figure",
      { style: colourOf(row) },
      html("figcaption", {}, `${siteOf(row)}: max ${figure(row.max_ulp ?? Infinity)} ${row.unit}`),
      html("div", { class: "bars" }, row.histogram.slice(0, Math.max(bins, 4)).map(bar)),
    );
  };
  return [html("div", { class: "tiles" }, rows.map(tile)), leftOut(all, MOST_SERIES)];
}

function drawIntervals(all, width) {
  const gravity = (row) => ["inconclusive", "fail"].indexOf(row.verdict);
  const rows = all
    .toSorted((a, b) => gravity(b) - gravity(a) || b.ratio - a.ratio)
    .slice(0, MOST_INTERVALS);
  const percent = (ratio) => 100 * (ratio - 1);
  const ends = (row) => [row.ratio_low ?? row.ratio, row.ratio_high ?? row.ratio].map(percent);
  const reach = [-1, ...rows.flatMap((row) => [...ends(row), row.threshold_percent ?? 0])];
  const plot = new Plot(
    width,
    {
      ...linearScale(reach),
      title: `change in ${rows[0].check ?? "cost"}, candidate over base`,
      format: (tick) => `${tick > 0 ? "+" : ""}${figure(tick)}%`,
    },
    { low: rows.length, high: 0, warp: (y) => y, ticks: [] },
    66 + 34 * rows.length,
  );
  plot.upright(0, "guide");
  rows.forEach((row, i) => {
    const y = i + 0.7;
    const colour = `color: var(--${["pass", "warn", "fail"][gravity(row) + 1]})`;
    const name = joined(" ", kernelOf(row), operationOf(row), row.shape);
    plot.line([-Infinity, Infinity].map((end) => [end, y]), "grid");
    if (row.threshold_percent !== undefined) {
      const tick = [y - 0.2, y + 0.2].map((end) => [row.threshold_percent, end]);
      plot.line(tick, "curve", "color: var(--ink)");
    }
    plot.line(ends(row).map((end) => [end, y]), "curve", `${colour}; stroke-width: 3`);
    plot.dot([percent(row.ratio), y], 5, "", colour, `${name}: ${row.change}, ${row.verdict}`);
    plot.text(plot.left, plot.y(y) - 10, name, "start", "label");
    if (width > 600)
      plot.text(plot.right, plot.y(y) - 10, `${row.change} ${row.verdict}`, "end", "label");
  });
  return [plot.node, leftOut(all, MOST_INTERVALS)];
}
