// A panel for each chart, with menus that choose which results it draws.

// A menu has a name, each result's key, and maybe a score for the rows of a key. It starts at the
// highest score, or else at its first key; results come in the order of their importance.
const ALL_VARIANTS = "all variants";
const OPERATION = ["Operation", operationOf];
const VARIANT = [
  "Variant",
  (row) => [ALL_VARIANTS, row.variant || "unnamed"],
  // The defaults, if there are several to compare and no other variant failed.
  (rows, key) => key === ALL_VARIANTS ? 1 + 2 * rows.some((row) => row.failed) :
                                        2 * (key === "default" && countOf(rows, siteOf) > 1),
];
const PROBLEM = [
  "Problem",
  problemOf,
  // The one that was tried the most, and then the most usual.
  (rows) => rows.reduce((sum, row) => sum + (row.problems ?? 1), 0) - (rows[0].distance ?? 0) / 1e4,
];
const mostSizes = (rows) =>
  most([...groupBy(rows, (row) => row.families).values()].map((own) => countOf(own, (row) => row.bytes)));

findShapeFamilies(results.filter((result) => result.bytes > 0 && result.gb_per_second > 0));

const CHARTS = [
  {
    id: "tradeoff",
    title: "Speed against error",
    lead: "Rings mark the Pareto front. A kernel that failed is struck through.",
    takes: (result) => costOf(result) > 0 && result.max_ulp >= 0,
    menus: [
      OPERATION,
      [
        "Measure",
        (row) => joined(", ", isTimed(row) ? "time" : `counts of ${row.count_unit}`, placeOf(row)),
        (rows) => isTimed(rows[0]),
      ],
      PROBLEM,
    ],
    draw: drawTradeoff,
  },
  {
    id: "throughput",
    title: "Throughput against size",
    lead: "Only the extent N varies. The dotted line is a copy of the same bytes.",
    takes: (result) => result.families?.length,
    menus: [
      OPERATION,
      ["Input", inputOf, mostSizes],
      ["Shapes", (row) => row.families, (rows) => countOf(rows, (row) => row.bytes)],
      VARIANT,
    ],
    draw: drawThroughput,
  },
  {
    id: "error-by-input",
    title: "Error against input",
    lead: "The largest error in each range of inputs.",
    takes: (result) => result.error_by_input?.some(([input]) => input !== null),
    menus: [OPERATION, PROBLEM, VARIANT],
    draw: drawErrorsByInput,
  },
  {
    id: "error-by-length",
    title: "Error against row length",
    lead: "The largest error in rows of up to each length.",
    takes: (result) => result.error_by_length?.every(([length]) => length > 0),
    menus: [OPERATION, PROBLEM, VARIANT],
    draw: drawErrorsByLength,
  },
  {
    id: "histograms",
    title: "Error histograms",
    lead: "The share of the elements in each band of error.",
    takes: (result) => result.histogram,
    menus: [OPERATION, PROBLEM, VARIANT],
    draw: drawHistograms,
  },
  {
    id: "intervals",
    home: "gate-chart",
    title: "The gate's intervals",
    lead: "A case fails when its whole interval lies past the threshold, the upright mark.",
    takes: (result) => result.ratio > 0,
    menus: [["Check", (row) => row.check, (rows) => rows.some((row) => row.verdict === "fail")]],
    draw: drawIntervals,
  },
];

// Choosing an operation in one chart chooses it in all that have it.
const chosen = {};
const redraws = [];
const redrawAll = () => redraws.forEach((redraw) => redraw());

function sampleNote(rows) {
  const samples = [...groupBy(rows, (row) => row.sample)];
  const entry = ([name, own]) => `${name || "unknown"} (${[...new Set(own.map((row) => row.backend))].join(", ")})`;
  const text = `These errors come from different samples: ${samples.map(entry).join("; ")}.`;
  return samples.length > 1 ? html("p", { class: "lead samples" }, text) : "";
}

function addChart({ id, home = "charts", title, lead, takes, menus, draw }) {
  const all = results.filter(takes);
  if (!all.length) return;
  const selects = menus.map(([name]) => html("select", { "aria-label": name, title: name }));
  const canvas = html("div");
  const readout = html("p", { class: "readout" });
  const heading = [html("h2", {}, title), html("p", { class: "lead" }, lead)];
  const controls = html("div", { class: "controls" }, selects);
  document.getElementById(home).append(html("section", { id }, heading, controls, canvas, readout));
  canvas.onpointerover = ({ target }) => {
    readout.textContent = target.closest(".dot")?.textContent ?? readout.textContent;
  };
  highlightOnDemand(canvas);
  const chosenHere = {};
  selects.forEach((select, i) => {
    select.onchange = () => {
      chosen[menus[i][0]] = chosenHere[menus[i][0]] = select.value;
      redrawAll();
    };
  });
  redraws.push(() => {
    let rows = all;
    menus.forEach(([name, keyOf, scoreOf = () => 0], i) => {
      const groups = groupBy(rows, keyOf);
      if (groups.size === 2) groups.delete(ALL_VARIANTS); // there is only one
      const keys = [...groups.keys()];
      const scores = keys.map((key) => Number(scoreOf(groups.get(key), key)) || 0);
      const key = [chosen[name], chosenHere[name]].find((key) => groups.has(key)) ??
        keys[scores.indexOf(most(scores))];
      selects[i].replaceChildren(...keys.map((key) => html("option", { value: key }, key)));
      Object.assign(
        selects[i], { value: key, disabled: keys.length === 1, hidden: !keys.some(Boolean) });
      rows = groups.get(key);
    });
    readout.textContent = "";
    canvas.replaceChildren(...draw(rows, canvas.clientWidth), sampleNote(rows));
  });
}

// An operation in the summary leads to its charts.
function linkToCharts(cell, operations) {
  const [name, types] = cell.children;
  const own = operations.get(joined(" ", name.textContent, types.textContent));
  if (!own) return;
  const link = html("a", { href: "#charts" }, name.textContent);
  link.onclick = () => {
    chosen.Operation = operationOf(own[0]);
    redrawAll();
  };
  name.replaceChildren(link);
}

const charted = results.filter((row) => CHARTS.some(({ home, takes }) => !home && takes(row)));
const operations = groupBy(charted, (row) => joined(" ", row.op, row.types));
for (const cell of document.querySelectorAll("#summary td:first-child")) {
  linkToCharts(cell, operations);
}
CHARTS.forEach(addChart);
let drawnWidth;
new ResizeObserver(([{ contentRect }]) => {
  if (drawnWidth !== contentRect.width) redrawAll();
  drawnWidth = contentRect.width;
}).observe(document.querySelector("header"));
