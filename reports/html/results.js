// The results that the charts draw, and their names.

const { runs, results } = JSON.parse(document.getElementById("data").textContent);

const joined = (separator, ...parts) => parts.filter(Boolean).join(separator);
const countText = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const threadsOf = (result) => result.threads > 1 && `${result.threads} threads`;
const operationOf = (result) => joined(" ", result.op, result.types, result.params);
const problemOf = (result) => joined(", ", result.shape, result.input, threadsOf(result));
const kernelOf = (result) => joined(" ", result.backend, result.variant);
const placeOf = (result) => result.cpu ?? (result.target === "this CPU" ? "" : result.target);
const siteOf = (result) => joined(", ", kernelOf(result), /\d+ bits.*/.exec(result.runs)?.[0]);
const inputOf = (result) => joined(", ", result.input, threadsOf(result), placeOf(result));
const isTimed = (result) => result.ns_per_element > 0;
const costOf = (result) => (isTimed(result) ? result.ns_per_element : result.count_per_element);
const costName = (result) =>
  isTimed(result) ? "ns per element" : `${result.count_unit ?? "count"} per element (not time)`;

const countOf = (rows, keyOf) => new Set(rows.map(keyOf)).size;

// A row whose key is a list goes into each of those groups.
function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    for (const key of [keyOf(row) ?? ""].flat()) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(row);
    }
  }
  return groups;
}
