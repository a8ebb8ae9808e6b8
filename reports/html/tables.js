// Sorts, filters and pages the tables. Only the rows in view are in the document.

const FIRST_ROWS = innerWidth < 640 ? 6 : 12;
const FIRST_OPERATIONS = innerWidth < 640 ? 3 : 7;
const MORE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });

function sortRows(rows, column, numeric, direction) {
  const keyOf = (text) => (numeric ? parseFloat(text.replace(/^inf/, "Infinity")) : text);
  const isBlank = (key) => key === "" || Number.isNaN(key);
  const compare = numeric ? (a, b) => (a > b) - (a < b) : collator.compare;
  return rows
    .map((row) => [keyOf(row.cells[column].textContent), row])
    .sort(([a], [b]) => isBlank(a) - isBlank(b) || direction * compare(a, b))
    .map(([, row]) => row);
}

function enliven(table) {
  const headings = [...table.tHead.rows[0].cells];
  let rows = [...table.tBodies[0].rows];
  const isSummary = Boolean(table.closest("#summary"));
  const isWhole = table.closest("#matrix") || rows.length < FIRST_ROWS + 4;
  const firstRows = isSummary ? FIRST_OPERATIONS : (isWhole ? MORE_ROWS : FIRST_ROWS);
  let limit = firstRows;
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const count = html("span", { role: "status" });
  const more = html("button", { class: "more" });
  const details = html("input", { type: "checkbox" });
  const isDetail = (heading) => heading.classList.contains("detail");
  const textOf = (row) =>
    (row.searchText ??= [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());

  function show() {
    const words = filter.value.toLowerCase().split(" ").filter(Boolean);
    const matching = rows.filter((row) => words.every((word) => textOf(row).includes(word)));
    const shown = matching.slice(0, limit);
    headings.forEach((heading, i) => {
      heading.hidden = isDetail(heading) && !details.checked;
      for (const { cells } of shown) {
        cells[i].dataset.heading = heading.textContent;
        cells[i].hidden = heading.hidden;
      }
    });
    table.tBodies[0].replaceWith(html("tbody", {}, shown));
    count.textContent = `${shown.length} of ${countText(matching.length, "row")}`;
    more.textContent = `Show ${Math.min(matching.length - shown.length, MORE_ROWS)} more`;
    more.hidden = shown.length === matching.length;
  }

  (isSummary ? [] : headings).forEach((heading, column) => {
    heading.replaceChildren(html("button", {}, heading.textContent));
    heading.onclick = () => {
      const descending = heading.getAttribute("aria-sort") === "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      rows = sortRows(rows, column, heading.classList.contains("number"), descending ? -1 : 1);
      show();
    };
  });
  filter.oninput = () => {
    limit = firstRows;
    show();
  };
  more.onclick = () => {
    limit += MORE_ROWS;
    show();
  };
  details.onchange = show;
  const controls = [
    ...rows.length > 6 && !isSummary ? [filter, count] : [],
    ...headings.some(isDetail) ? [html("label", {}, details, " All columns")] : [],
  ];
  if (controls.length) table.parentNode.before(html("div", { class: "controls" }, controls));
  table.parentNode.after(more);
  show();
  table.classList.add("paged");
}

document.querySelectorAll("table").forEach(enliven);
