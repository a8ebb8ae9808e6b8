// Tells the kernels of a chart apart: their marks, their short names, and the legend.

const COLOURS = 8;
const MOST_SERIES = 2 * COLOURS;
const LONG_NAME = 22;

// No two slots share a marker, so colour is never needed to tell them apart.
function lookOf(slot) {
  const isOpen = slot >= COLOURS;
  return {
    slot,
    style: `color: var(--series-${slot % COLOURS})`,
    marker: MARKERS[(slot + (isOpen ? 3 : 0)) % MARKERS.length],
    kind: isOpen ? "open" : "",
  };
}
const NO_LOOK = { slot: "other", style: "color: var(--muted)", marker: MARKERS[0], kind: "behind" };

// The slot that each kernel asks for, so that it mostly looks alike in all charts of an operation.
const usualSlots = new Map();
for (const rows of groupBy(results, operationOf).values()) {
  const isVariant = (row) => row.variant !== "default";
  const kernels = groupBy(rows.toSorted((a, b) => isVariant(a) - isVariant(b)), kernelOf);
  [...kernels.values()].forEach((own, i) => own.forEach((row) => usualSlots.set(row, i)));
}

// Splits off the words that all the names begin and end with.
function withoutCommonWords(names) {
  const lists = names.map((name) => name.split(/(?<=[ _/:,])|(?=[ _/:,])/));
  const room = least(lists.map((words) => words.length)) - 1;
  const agree = (i) => lists.every((words) => words.at(i) === lists[0].at(i));
  let [head, tail] = [0, 0];
  while (head < room && agree(head)) head++;
  while (head + tail < room && agree(-1 - tail)) tail++;
  const cut = (words, from, to) => words.slice(from, to).join("");
  return {
    common: head + tail ?
      `${cut(lists[0], 0, head)}…${cut(lists[0], lists[0].length - tail)}` :
      "",
    rests: lists.map((words) => cut(words, head, words.length - tail)),
  };
}

// A backend's only variant need not be called default.
// Long names lose what they share with their backend's others, or else with all.
function shorten(series) {
  const backends = groupBy(series, ({ rows }) => rows[0].backend);
  for (const kin of backends.values()) {
    if (kin.some(({ rows }) => rows[0].variant !== "default")) continue;
    for (const each of kin) each.short = siteOf({ ...each.rows[0], variant: "" });
  }
  for (const kin of backends.size === series.length ? [series] : backends.values()) {
    if (kin.length < 2 || kin.every(({ short }) => short.length <= LONG_NAME)) continue;
    const { common, rests } = withoutCommonWords(kin.map(({ short }) => short));
    kin.forEach((each, i) => Object.assign(each, { common, short: rests[i] }));
  }
}

// One for each of the first kernels, with its rows.
function seriesOf(rows) {
  const free = new Set(range(MOST_SERIES));
  const series = [...groupBy(rows, siteOf)].slice(0, MOST_SERIES).map(
    ([name, own]) =>
      ({ name, short: name, common: "", rows: own, failed: own.some((row) => row.failed) }));
  const give = (each, slot) => free.delete(slot) && Object.assign(each, lookOf(slot));
  for (const each of series.filter((each) => !give(each, usualSlots.get(each.rows[0])))) {
    give(each, [...free][0]);
  }
  shorten(series);
  return series;
}

// The nodes of each group of shortened series, after a caption with what their names lost.
const underCommonWords = (series, nodesOf) =>
  [...groupBy(series, (each) => each.common)]
    .sort(([a], [b]) => Boolean(a) - Boolean(b))
    .flatMap(([common, own]) => [common && html("p", { class: "common" }, common), ...nodesOf(own)]);

function swatch(look, withLine) {
  const node = svg("svg", { width: withLine ? 28 : 16, height: 16, "aria-hidden": true });
  const line = { class: `curve ${look.kind}`, style: look.style, d: "M0 8H28" };
  if (withLine) node.append(svg("path", line));
  node.append(marker(withLine ? 14 : 8, 8, 5, look));
  return node;
}

// `noteOf` gives the figures that follow a series' name.
function legend(series, { withLines = false, noteOf = () => "" } = {}) {
  const entry = (each) => html(
    "button",
    { "data-slot": each.slot, title: each.name, "aria-pressed": false },
    swatch(each, withLines),
    html("span", {}, each.short, each.failed ? html("b", { class: "fail" }, " failed") : ""),
    html("small", {}, noteOf(each)),
  );
  const textOf = (each) => joined("  ", each.short, each.failed && "failed", noteOf(each));
  const width = most(series.map((each) => textWidth(textOf(each), 12))) + (withLines ? 50 : 38);
  const entries = underCommonWords(series, (own) => own.map(entry));
  return html("div", { class: "legend", style: `--entry: ${width}px` }, entries);
}

// Pointing at a legend's entry fades the other series, and clicks keep some in view.
function highlightOnDemand(canvas) {
  function highlight(pointed) {
    const pressed = [...canvas.querySelectorAll("[aria-pressed=true]"), pointed].filter(Boolean);
    const slots = pressed.map((entry) => entry.dataset.slot);
    for (const mark of canvas.querySelectorAll("svg[role] [data-slot]")) {
      mark.classList.toggle("faded", slots.length > 0 && !slots.includes(mark.dataset.slot));
    }
  }
  const entryAt = ({ target }) => target.closest(".legend button");
  canvas.addEventListener("pointerover", (event) => highlight(entryAt(event)));
  canvas.addEventListener("pointerleave", () => highlight());
  canvas.addEventListener("click", (event) => {
    const entry = entryAt(event);
    entry?.setAttribute("aria-pressed", entry.getAttribute("aria-pressed") === "false");
    highlight();
  });
}

const leftOut = (count, limit, advice = "") =>
  count > limit ? html("p", { class: "footnote" }, `${limit} of ${count} are drawn. ${advice}`) : "";

const seriesLeftOut = (rows) =>
  leftOut(groupBy(rows, siteOf).size, MOST_SERIES, "Choose a variant for the others.");
