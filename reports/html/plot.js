// Scales, axes and marks. Knows nothing of kernels.

const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const range = (count) => Array.from({ length: count }, (_, i) => i);

function figure(value) {
  const size = Math.abs(value);
  if (size === Infinity) return "∞";
  return size && (size >= 1e6 || size < 1e-3)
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
  const [first, last] = [low, high].map((x) => Math.floor(Math.log(x) / Math.log(base)));
  const few = high / low < 6 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 2, 5];
  const factors = base === 10 && high / low < 500 ? few : [1];
  const powers = range(Math.min(last - first + 1, 2100)).map((i) => base ** (first + i));
  return { low, high, warp: Math.log, ticks: powers.flatMap((x) => factors.map((f) => f * x)) };
}

// Linear within 1 of zero and logarithmic beyond, if the values reach far enough to need it.
function wideScale(values) {
  const reach = most(values.map(Math.abs));
  if (!(reach > 30)) return linearScale(values);
  const powers = range(Math.ceil(Math.log10(reach)) + 1).map((i) => 10 ** i);
  const ticks = [...powers.map((x) => -x).reverse(), 0, ...powers];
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

// Each axis is a scale with a `title`, and maybe a `format` and `gap` for its ticks.
class Plot {
  constructor(width, across, up, height = 300) {
    [this.left, this.right, this.top, this.bottom] =
      [up.title ? 44 : 8, width - 8, 26, height - 40];
    this.node = svg("svg", { width, height, role: "img", "aria-label": across.title });
    this.x = placer(across, this.left, this.right);
    this.y = placer(up, this.bottom, this.top);
    this.labelled = [];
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

  line(points, kind, style = "") {
    const pixels = points.map(([x, y]) => `${this.x(x)},${this.y(y)}`);
    this.add("polyline", { class: kind, style, points: pixels.join(" ") });
  }

  dot([x, y], r, kind, style, tip) {
    const place = { cx: this.x(x), cy: this.y(y) };
    this.add("circle", { ...place, r, class: `dot ${kind}`, style }, svg("title", {}, tip));
  }

  // Above the point or below it, or not at all if other labels have both places.
  label([x, y], words) {
    const width = words.length * 6.2;
    const left = Math.max(Math.min(this.x(x) + 8, this.right - width), this.left);
    const isFree = (line) =>
      line > this.top + 4 &&
      this.labelled.every(
        (other) =>
          Math.abs(other.line - line) > 13 || other.left > left + width || other.right < left,
      );
    const line = [this.y(y) - 9, this.y(y) + 18].find(isFree);
    if (line === undefined) return;
    this.labelled.push({ line, left, right: left + width });
    this.text(left, line, words, "start", "label");
  }
}
