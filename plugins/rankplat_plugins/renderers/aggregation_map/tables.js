// The table of k*, the table of top objects and the consensus.

const MOST_TABLE_ROWS = 400;

// Draws the table once, and returns the function that marks the current setting in it.
function drawGrid(pick) {
  const values = DATA.k_star.flat().filter(Boolean).map(Math.log);
  const low = -greatest(values.map((value) => -value)), span = greatest(values) - low || 1;
  const tint = (k) => `background:rgb(11 92 173 / ${0.06 + (0.42 * (Math.log(k) - low)) / span})`;
  const cells = DATA.k_star.map((row, delta) => row.map((k, nu) =>
    html("td", { style: k ? tint(k) : null, click: () => pick(delta, nu) }, k ?? "–")));
  const headings = [DATA.nu === null ? "δ" : "δ \\ ν", ...DATA.nus.map((nu) => nu ?? "k*")];
  const rows = cells.map((row, at) => html("tr", {}, html("th", {}, DATA.deltas[at]), row));
  const box = byId("grid");
  box.append(table({}, headings.map((text) => html("th", {}, text)), rows));
  return (delta, nu) => {
    const cell = cells[delta][nu];
    box.querySelector(".current")?.classList.remove("current");
    cell.classList.add("current");
    const fromTop = cell.offsetTop - box.scrollTop;
    if (fromTop < 20 || fromTop > box.clientHeight - 20) box.scrollTop = cell.offsetTop - box.clientHeight / 2;
  };
}

// Each row is an object with its values: name, top lists, rank sum, then its positions.
function topRows(sets, query, order) {
  const rows = sets.flatMap(([lists, objects]) => objects.map((object) => ({
    object,
    values: [DATA.objects[object], lists.length, DATA.rank_sums[object],
      ...DATA.positions.map((positions) => positions[object] || Infinity)],
  })));
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : (a > b) - (a < b));
  return rows
    .filter(({ object }) => !query || matches(DATA.objects[object], query))
    .sort((a, b) => order.sign * compare(a.values[order.column], b.values[order.column]) 
      || a.values[2] - b.values[2]);
}

const matches = (name, query) => query !== "" && name.toLowerCase().includes(query);

function drawTable(setting, { picked, query, order }, sortBy) {
  const rows = topRows(picked === null ? setting.overlaps : [setting.overlaps[picked]], query, order);
  const headings = ["Object", "Top lists", "Rank sum", ...DATA.lists].map((name, column) => {
    const sorted = column !== order.column ? null : order.sign > 0 ? "ascending" : "descending";
    return html("th", { "aria-sort": sorted }, html("button", { click: () => sortBy(column) }, name));
  });
  const lines = rows.slice(0, MOST_TABLE_ROWS).map(({ object, values: [name, count, sum, ...positions] }) =>
    html("tr", { "data-object": object },
      html("th", { scope: "row", title: name }, name), html("td", {}, count), html("td", {}, grouped(sum)),
      positions.map((at) =>
        html("td", { class: at <= setting.kStar ? "inside" : "outside" }, at < Infinity ? grouped(at) : "NA"))));
  byId("table").replaceChildren(lines.length ? table({}, headings, lines) : nothing("No objects."));
  const flags = `--delta ${setting.delta}${setting.nu === null ? " --estimator changepoint" : ` --nu ${setting.nu}`}`;
  byId("table-note").textContent = [
    `${lines.length < rows.length ? `The first ${lines.length} of ` : ""}${counted(rows.length, "object")}`,
    picked === null ? "" : " of the chosen bar",
    query ? " that match the search" : "",
    `. For the whole table as CSV, run rankplat topk with ${flags} --summary FILE.csv.`,
  ].join("");
}

function drawConsensus(query) {
  const consensus = DATA.consensus;
  if (!consensus?.buckets) return;
  const optimal = consensus.claimed ? `optimal, as claimed by ${consensus.proved_by}` : "proved optimal";
  const proof = consensus.status === "optimal" ? optimal : "not proved optimal";
  byId("consensus-section").hidden = false;
  byId("consensus-about").textContent =
    `of the top ${consensus.depth} of each list, whatever the sliders say; ` +
    `cost ${grouped(consensus.cost)}, ${proof} (${consensus.solver})`;
  byId("consensus-caveats").textContent = consensus.caveats.join(" ");
  const named = (name, at) => [at ? ", " : "", matches(name, query) ? html("mark", {}, name) : name];
  byId("consensus").replaceChildren(...consensus.buckets.map((bucket) => html("li", {}, bucket.flatMap(named))));
}
