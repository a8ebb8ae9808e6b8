// The charts of time and counts. Each `draw` function takes results and a width, and returns nodes.

const MOST_INTERVALS = 30;

// The kernels that no other beats in both cost and error, cheapest first.
function paretoFront(rows) {
  const front = [];
  const sound = rows.filter((row) => !row.failed);
  for (const row of sound.sort((a, b) => costOf(a) - costOf(b) || a.max_ulp - b.max_ulp)) {
    if (!front.length || row.max_ulp < front.at(-1).max_ulp) front.push(row);
  }
  return front;
}

function drawTradeoff(all, width) {
  // A kernel that was measured more than once is drawn at its best.
  const byCost = all.toSorted((a, b) => costOf(a) - costOf(b));
  const rows = [...groupBy(byCost, siteOf).values()].map(([best]) => best);
  const across = { ...logScale(rows.map(costOf)), title: costName(rows[0]) };
  const plot = new Plot(width, across, errorAxis(rows.map((row) => row.max_ulp), rows[0].unit));
  const at = (row) => [costOf(row), row.max_ulp];
  const cost = (row) => `${figure(costOf(row))} ${costName(row)}`;
  const tip = (row) =>
    `${siteOf(row)}: ${cost(row)}, ${figure(row.max_ulp)} ${row.unit}` +
    (row.failed ? "; this kernel failed" : "");
  const front = paretoFront(rows);
  const step =
    (row, i) => [at(row), [i + 1 < front.length ? costOf(front[i + 1]) : Infinity, row.max_ulp]];
  plot.line(front.flatMap(step), "guide");
  const series = seriesOf([...front, ...rows]);
  const seriesFor = (row) => series.find(({ name }) => name === siteOf(row));
  for (const row of rows.toReversed()) {
    const look = seriesFor(row) ?? { ...NO_LOOK, failed: row.failed };
    plot.dot(at(row), seriesFor(row) ? 5.5 : 3.5, look, tip(row), front.includes(row) && "front");
  }
  for (const each of series) plot.label(at(each.rows[0]), each.short);
  const noteOf = ({ rows: [row] }) =>
    `${figure(costOf(row))}${isTimed(row) ? " ns" : ""}, ${figure(row.max_ulp)} ${row.unit}`;
  const unnamed = rows.filter((row) => !seriesFor(row)).length;
  return [
    plot.node,
    legend(series.toSorted((a, b) => costOf(a.rows[0]) - costOf(b.rows[0])), { noteOf }),
    unnamed ? html("p", { class: "footnote" }, `In grey: ${countText(unnamed, "slower kernel")}.`) : "",
  ];
}

// The series of shapes that this one belongs to. In each, one extent varies: 64x1024 is of Nx1024
// and of 64xN. Axis and layout are part of the name.
function shapeFamiliesOf({ shape }) {
  const [extents, ...rest] = shape.split(", ");
  const operands = extents.split(":").map((operand) => operand.split("x"));
  return operands[0].map((_, varied) => {
    const full = most(operands.map((operand) => Number(operand[varied])));
    const spell = (operand) => operand.with(varied, Number(operand[varied]) === full ? "N" : 1);
    return joined(", ", operands.map((operand) => spell(operand).join("x")).join(":"), ...rest);
  });
}

// Gives each timed result those of its `families` that its kernel was timed on at several sizes.
function findShapeFamilies(timed) {
  const keyOf = (row) => JSON.stringify([operationOf(row), siteOf(row), inputOf(row)]);
  for (const row of timed) row.families = [];
  for (const own of groupBy(timed, keyOf).values()) {
    for (const [family, rows] of groupBy(own, shapeFamiliesOf)) {
      if (countOf(rows, (row) => row.bytes) > 1) rows.forEach((row) => row.families.push(family));
    }
  }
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
  // A shape that was timed more than once is drawn at its best.
  const best = (some, key) =>
    [...groupBy(some.filter((row) => row[key] > 0), (row) => row.bytes).values()]
      .map((same) => same.reduce((a, b) => (b[key] > a[key] ? b : a)))
      .sort((a, b) => a.bytes - b.bytes);
  const copy = best(rows, "copy_gb_per_second").map((row) => [row.bytes, row.copy_gb_per_second]);
  plot.line(copy, "curve", { style: "color: var(--muted); stroke-dasharray: 2 3" });
  for (const point of copy) plot.dot(point, 2.5, NO_LOOK, `copy: ${figure(point[1])} GB/s`);
  const series = seriesOf(rows);
  const at = (row) => [row.bytes, row.gb_per_second];
  for (const each of series) {
    const own = best(each.rows, "gb_per_second");
    plot.line(own.map(at), "curve", each);
    for (const row of own) {
      plot.dot(at(row), 4.5, each, `${each.name}, ${row.shape}: ${figure(row.gb_per_second)} GB/s`);
    }
  }
  if (copy.length) plot.label(copy[0], "copy limit");
  return [plot.node, legend(series, { withLines: true }), seriesLeftOut(rows)];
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
    const name = joined(" ", kernelOf(row), operationOf(row), "on", problemOf(row));
    plot.line([-Infinity, Infinity].map((end) => [end, y]), "grid");
    if (row.threshold_percent !== undefined) {
      const tick = [y - 0.2, y + 0.2].map((end) => [row.threshold_percent, end]);
      plot.line(tick, "curve", { style: "color: var(--ink)" });
    }
    plot.line(ends(row).map((end) => [end, y]), "curve", { style: `${colour}; stroke-width: 3` });
    const look = { style: colour, marker: MARKERS[0] };
    plot.dot([percent(row.ratio), y], 5, look, `${name}: ${row.change}, ${row.verdict}`);
    const outcome = width > 600 ? `${row.change} ${row.verdict}` : row.verdict;
    const room = plot.right - plot.left - textWidth(outcome) - 12;
    plot.text(plot.left, plot.y(y) - 10, elided(name, room), "start", "label");
    plot.text(plot.right, plot.y(y) - 10, outcome, "end", "label");
  });
  return [plot.node, leftOut(all.length, MOST_INTERVALS)];
}
