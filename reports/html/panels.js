// A panel for each chart, with menus that choose which results it draws.

const OPERATION = ["Operation", operationOf];
const VARIANT = ["Variant", (result) => result.variant];
const PROBLEM = ["Problem", problemOf];

const CHARTS = [
  {
    id: "tradeoff",
    title: "Speed against error",
    lead: "Rings mark the Pareto front, and hollow dots kernels that failed.",
    takes: (result) => costOf(result) > 0 && result.max_ulp >= 0,
    menus: [
      OPERATION,
      [
        "Measure",
        (row) => joined(", ", isTimed(row) ? "time" : `counts of ${row.count_unit}`, placeOf(row))
      ],
      PROBLEM,
    ],
    draw: drawTradeoff,
  },
  {
    id: "throughput",
    title: "Throughput against size",
    lead: "Beside a plain copy of the same bytes, and the sizes of the caches.",
    takes: (result) => result.bytes > 0 && result.gb_per_second > 0,
    menus: [
      OPERATION, VARIANT, ["Input", (row) => joined(", ", row.input, threadsOf(row), placeOf(row))]
    ],
    draw: drawThroughput,
  },
  {
    id: "error-by-input",
    title: "Error against input",
    lead: "The largest error in each range of inputs. A hollow mark is an infinite error.",
    takes: (result) => result.error_by_input?.some(([input]) => input !== null),
    menus: [OPERATION, VARIANT, PROBLEM],
    draw: drawErrorsByInput,
  },
  {
    id: "error-by-length",
    title: "Error against row length",
    lead: "The largest error in rows of up to each length.",
    takes: (result) => result.error_by_length?.every(([length]) => length > 0),
    menus: [OPERATION, VARIANT, PROBLEM],
    draw: drawErrorsByLength,
  },
  {
    id: "histograms",
    title: "Error histograms",
    lead: "The share of the elements in each band of error.",
    takes: (result) => result.histogram,
    menus: [OPERATION, VARIANT, PROBLEM],
    draw: drawHistograms,
  },
  {
    id: "intervals",
    home: "gate-chart",
    title: "The gate's intervals",
    lead: "A case fails when its whole interval lies past the threshold, the upright mark.",
    takes: (result) => result.ratio > 0,
    menus: [["Check", (row) => row.check]],
    draw: drawIntervals,
  },
];

// Choosing an operation in one chart chooses it in all that have it.
const chosen = { Operation: "softmax f32", Variant: "default", Measure: "time", Check: "time" };
const redraws = [];
const redrawAll = () => redraws.forEach((redraw) => redraw());

function sampleNote(rows) {
  const samples = [...groupBy(rows, (row) => row.sample)];
  const entry = ([name, own]) => `${name || "unknown"} (${[...new Set(own.map(siteOf))].join(", ")})`;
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
    if (target.matches(".dot")) readout.textContent = target.textContent;
    // Pointing at a backend in the legend fades the others.
    const colour = target.closest(".legend span")?.style.color;
    for (const mark of canvas.querySelectorAll(".dot, .curve")) {
      mark.classList.toggle("faded", Boolean(colour) && mark.style.color !== colour);
    }
  };
  selects.forEach((select, i) => {
    select.onchange = () => {
      chosen[menus[i][0]] = select.value;
      redrawAll();
    };
  });
  redraws.push(() => {
    let rows = all;
    menus.forEach(([name, keyOf], i) => {
      const groups = groupBy(rows, keyOf);
      const keys = [...groups.keys()];
      const key = [chosen[name], selects[i].value].find((key) => groups.has(key)) ?? keys[0];
      selects[i].replaceChildren(...keys.map((key) => html("option", { value: key }, key)));
      Object.assign(
        selects[i], { value: key, disabled: keys.length === 1, hidden: !keys.some(Boolean) });
      rows = groups.get(key);
    });
    readout.textContent = "";
    canvas.replaceChildren(...draw(rows, canvas.clientWidth), sampleNote(rows));
  });
}

CHARTS.forEach(addChart);
let drawnWidth;
new ResizeObserver(([{ contentRect }]) => {
  if (drawnWidth !== contentRect.width) redrawAll();
  drawnWidth = contentRect.width;
}).observe(document.querySelector("header"));
