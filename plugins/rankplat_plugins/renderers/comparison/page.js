// Filters and sorts the table of cases.
const cases = document.getElementById("cases");
const body = cases.querySelector("tbody");
const headings = [...cases.querySelectorAll("th")];

cases.querySelector("input").addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const row of body.rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
});

function order(one, other) {
  if (one.dataset.order === undefined) {
    return one.textContent.localeCompare(other.textContent, undefined, { numeric: true });
  }
  const [first, second] = [one, other].map((cell) => cell.dataset.order.split(" ").map(Number));
  return first[0] - second[0] || first[1] - second[1] || 0;
}

headings.forEach((heading, column) => {
  heading.tabIndex = 0;
  heading.addEventListener("keydown", (event) => event.key === "Enter" && heading.click());
  heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const each of headings) each.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    body.append(...[...body.rows].sort((a, b) => sign * order(a.cells[column], b.cells[column])));
  });
});
