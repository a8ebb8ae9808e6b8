// The results that the charts draw, and their names.

const { runs, results } = JSON.parse(document.getElementById("data").textContent);
const backends = [...new Set(results.map((result) => result.backend))];

const joined = (separator, ...parts) => parts.filter(Boolean).join(separator);
const threadsOf = (result) => result.threads > 1 && `${result.threads} threads`;
const operationOf = (result) => joined(" ", result.op, result.types, result.params);
const problemOf = (result) => joined(", ", result.shape, result.input, threadsOf(result));
const kernelOf = (result) => joined(" ", result.backend, result.variant);
const placeOf = (result) => result.cpu ?? (result.target === "this CPU" ? "" : result.target);
const siteOf = (result) => joined(", ", result.backend, /\d+ bits$/.exec(result.runs)?.[0]);
const colourOf = (result) => `color: var(--series-${backends.indexOf(result.backend) % 8})`;
const isTimed = (result) => result.ns_per_element > 0;
const costOf = (result) => (isTimed(result) ? result.ns_per_element : result.count_per_element);
const costName = (result) =>
  isTimed(result) ? "ns per element" : `${result.count_unit ?? "count"} per element (not time)`;

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row) ?? "";
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}
