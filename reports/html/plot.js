// Scales, axes and marks. Knows nothing of kernels.

const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const range = (count) => Array.from({ length: count }, (_, i) => i);

function figure(value) {
  const size = Math.abs(value);
  if (size === Infinity) return "∞";
  return size && (size >= 1e5 || size < 1e-3)
    ? Number(value.toPrecision(2)).toExponential().replace("+", "")
    : String(Number(value.toPrecision(size < 1000 ? 3 : 6)));
}

// A scale has the ends `low` and `high`, a `warp` that makes it linear, and `ticks`.
function linearScale(values) {
  const low = least(values);
  const span = most(values) - low || 1;
  const power = 10 ** Math.floor(Math.log10(span / 6));
  const step = power * ([1, 2, 5].find((factor) => span / (power * factor) <= 6) ?? 10);
  const ticks = range(8).map((i) => (Math.ceil(low / step) + i) * step);
  return { low: low && low - span * 0.04, high: low + span * 1.08, warp: (x) => x, ticks };
}

function logScale(values, base = 10) {
  const [low, high] = [least(values) / 1.25, most(values) * 1.25];
  if (base === 10 && high / low < 3) return { ...linearScale([low, high]), low, high };
  const [first, last] = [low, high].map((x) => Math.floor(Math.log(x) / Math.log(base)));
  const few = high / low < 6 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 2, 5];
  const factors = base === 10 && high / low < 2000 ? few : [1];
  const powers = range(Math.min(last - first + 1, 2100)).map((i) => base ** (first + i));
  return { low, high, warp: Math.log, ticks: factors.flatMap((f) => powers.map((x) => f * x)) };
}

// Linear within 1 of zero and logarithmic beyond, if the values reach far enough to need it.
function wideScale(values) {
  const reach = most(values.map(Math.abs));
  if (!(reach > 12)) return linearScale(values);
  const powers = range(Math.ceil(Math.log10(reach)) + 1).map((i) => 10 ** i);
  const ticks = [0, ...[1, 3].flatMap((factor) => powers.flatMap((x) => [-factor * x, factor * x]))];
  const [low, high] = [least(values), most(values)];
  return {
    low: low - Math.abs(low) * 0.2,
    high: high + Math.abs(high) * 0.4,
    warp: Math.asinh,
    ticks
  };
}

// For values of one sign and any size. Logarithmic, and more so far from 1, so that the usual
// sizes get as much room as all the tiny or the huge ones.
function sizeScale(values) {
  const sign = Math.sign(values[0]);
  const sizes = values.map(Math.abs);
  const ends = [least(sizes) / 1.25, Math.min(most(sizes) * 1.25, Number.MAX_VALUE)];
  const [low, high] = sign > 0 ? ends : ends.map((x) => -x).reverse();
  const powers = [1, 2, 4, 8, 16, 32, 100, 250].flatMap((power) => [-power, power]);
  const ticks = [0, ...powers].map((power) => sign * 10 ** power);
  const warp = (x) => sign * Math.asinh(Math.log2(Math.abs(x)) / 6);
  return { low, high, warp, ticks };
}

// Maps values to pixels; what lies past an end, infinity included, is drawn at that end.
function placer({ low, high, warp }, from, to) {
  const share = (value) => (warp(value) - warp(low)) / (warp(high) - warp(low)) || 0;
  return (value) => from + (to - from) * Math.min(Math.max(share(value), 0), 1);
}

// Ticks that come first in the scale's list have first right to the room.
function spacedTicks(scale, place, gap) {
  const kept = [];
  for (const tick of scale.ticks.filter((x) => x >= scale.low && x <= scale.high)) {
    if (kept.every((other) => Math.abs(place(tick) - place(other)) >= gap)) kept.push(tick);
  }
  return kept;
}

const LONGEST_LABEL = 180; // pixels
const pen = html("canvas").getContext("2d");

// In pixels. The size is that of a chart's text, unless given.
function textWidth(text, size = 11.5) {
  pen.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  return pen.measureText(text).width;
}

// Names mostly differ at their ends, so the middle goes.
function elided(name, width) {
  const letters = [...name];
  const share = width / textWidth(name);
  const half = Math.max(Math.floor(share * letters.length / 2) - 1, 1);
  return share < 1 ? [...letters.slice(0, half), "…", ...letters.slice(-half)].join("") : name;
}

// Circle, square, triangle, diamond, inverted triangle, plus, star, bow tie; of radius 1 or so.
const MARKERS = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M-.88-.88H.88V.88H-.88z",
  "M0-1.2 1.15.85H-1.15z",
  "M0-1.25 1.1 0 0 1.25-1.1 0z",
  "M0 1.2 1.15-.85H-1.15z",
  "M-.42-1.15H.42V-.42H1.15V.42H.42V1.15H-.42V.42H-1.15V-.42H-.42z",
  "M0-1.35.38-.5 1.28-.42.6.2.8 1.1 0 .63-.8 1.1-.6.2-1.28-.42-.38-.5z",
  "M-1.05-1V1L1.05-1V1z",
];

// A look has a `style` with its colour, a `marker`, and maybe a `kind`, a `slot` and `failed`.
const attributesOf = (look, kind) =>
  ({ class: `${kind} ${look.kind ?? ""}`, style: look.style ?? "", "data-slot": look.slot ?? "" });

function marker(x, y, radius, look, kind = "") {
  const transform = `translate(${x} ${y}) scale(${radius})`;
  return svg(
    "g",
    { ...attributesOf(look, kind), transform },
    kind.includes("front") ? svg("circle", { class: "ring", r: 1.7 }) : "",
    svg("path", { class: "marker", d: look.marker }),
    look.failed ? svg("path", { class: "strike", d: "M-1.5 1.5 1.5-1.5" }) : "",
  );
}

// Between two boxes, each [left, top, right, bottom].
const distance = (a, b) =>
  Math.hypot(...[0, 1].map((i) => Math.max(a[i] - b[i + 2], b[i] - a[i + 2], 0)));

// Each axis is a scale with a `title`, and maybe a `format` and `gap` for its ticks.
class Plot {
  constructor(width, across, up, height = 300) {
    [this.left, this.right, this.top, this.bottom] =
      [up.title ? 44 : 8, width - 8, 26, height - 40];
    this.node = svg("svg", { width, height, role: "img", "aria-label": across.title });
    this.x = placer(across, this.left, this.right);
    this.y = placer(up, this.bottom, this.top);
    [this.dots, this.labels] = [[], []]; // their boxes
    for (const tick of spacedTicks(across, this.x, across.gap ?? 48)) {
      this.upright(tick, "grid");
      const x = Math.min(Math.max(this.x(tick), 18), width - 22);
      this.text(x, this.bottom + 16, (across.format ?? figure)(tick), "middle");
    }
    for (const tick of spacedTicks(up, this.y, 24)) {
      const y = this.y(tick);
      this.add("line", { class: "grid", x1: this.left, x2: this.right, y1: y, y2: y });
      this.text(this.left - 6, y + 4, figure(tick), "end");
    }
    this.text((this.left + this.right) / 2, height - 6, across.title, "middle");
    this.text(0, 12, up.title ?? "", "start");
  }

  add(tag, attributes, ...children) {
    return this.node.appendChild(svg(tag, attributes, ...children));
  }

  text(x, y, words, anchor, kind = "") {
    this.add("text", { x, y, "text-anchor": anchor, class: kind }, words);
  }

  upright(value, kind) {
    const x = this.x(value);
    this.add("line", { class: kind, x1: x, x2: x, y1: this.top, y2: this.bottom });
  }

  level(value, words) {
    const y = this.y(value);
    this.add("line", { class: "guide", x1: this.left, x2: this.right, y1: y, y2: y });
    this.text(this.right, y - 4, words, "end", "label");
  }

  line(points, kind, look = {}) {
    const pixels = points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ");
    this.add("polyline", { ...attributesOf(look, kind), points: pixels });
  }

  dot([x, y], radius, look, tip, kind) {
    const [left, top] = [this.x(x), this.y(y)];
    const node = this.node.appendChild(marker(left, top, radius, look, `dot ${kind || ""}`));
    node.append(svg("title", {}, tip));
    this.dots.push([left, top, left, top]);
  }

  // Beside the point, where it meets no other text and is near no other dot; or not at all.
  label([x, y], name) {
    const words = elided(name, LONGEST_LABEL);
    const width = textWidth(words);
    const own = [this.x(x), this.y(y), this.x(x), this.y(y)];
    const boxes = [-21, 6, -7].flatMap((down) => [[11, down], [-11 - width, down]])
      .map(([right, down]) => [own[0] + right, own[1] + down])
      .map(([left, top]) => [left, top, left + width, top + 15]);
    const others = this.dots.filter((dot) => distance(dot, own) > 0);
    const box = boxes.find((box) =>
      box[0] >= this.left && box[2] <= this.right && box[1] >= this.top - 8 &&
      box[3] <= this.bottom && this.labels.every((other) => distance(box, other) > 4) &&
      others.every((dot) => distance(box, dot) > distance(box, own) + 2));
    if (!box) return;
    this.labels.push(box);
    this.text(box[0], box[3] - 4, words, "start", "label");
  }
}
