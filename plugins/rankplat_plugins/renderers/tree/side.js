// The words around the drawings: the story, the picker, the legend, the verdict and the inspector.
const LISTED_REASONS = 8;

function showStory() {
  const { search } = state;
  const nodes = tree.total[search.root];
  const best = search.incumbents.at(-1);
  const sentences = [];
  if (!search.whole)
    sentences.push(`This search is a smaller problem, ${search.name}, with costs of its own.`);
  else if (!search.final) sentences.push("A later search replaced this one.");
  else if (DATA.searches.length > 1)
    sentences.push(`The final search of ${search.name} has ${counted(nodes, "node")}.`);
  if (!best) {
    sentences.push("It reached no ranking.");
  } else if (best.step === search.first) {
    sentences.push(
      `It began with an incumbent of ${costText(best.cost)}, and no node improved on that.`,
    );
  } else {
    const after = shareText(search.last - best.step, search.last - search.first + 1);
    const which =
      search.incumbents.length > 1
        ? `The last of ${search.incumbents.length} incumbents`
        : "Its only incumbent";
    sentences.push(
      `${which}, ${costText(best.cost)}, came at step ${grouped(best.step)}; ${after} of the steps came after it.`,
    );
  }
  const unstored = nodes - tree.size[search.root];
  if (unstored) sentences.push(`${counted(unstored, "node")} came past the cap.`);
  $("story").textContent = sentences.join(" ");
}

function buildPicker() {
  const sizes = DATA.searches.map((search) => tree.total[search.root]);
  const largest = sizes.reduce((one, other) => Math.max(one, other));
  $("picker").hidden = sizes.length < 2;
  $("dolls").classList.toggle("spaced", sizes.length < 80);
  DATA.searches.forEach((search, index) => {
    const title = `${search.name}${search.final ? " (final)" : ""}: ${counted(sizes[index], "node")}`;
    const bar = element("div", { title, onclick: () => showSearch(search) });
    bar.style.setProperty("--height", `max(2px, ${(100 * sizes[index]) / largest}%)`);
    $("dolls").append(bar);
    $("search").append(new Option(title));
  });
  $("search").onchange = ({ target }) => showSearch(DATA.searches[target.selectedIndex]);
}

function showPicker() {
  const chosen = DATA.searches.indexOf(state.search);
  $("search").selectedIndex = chosen;
  [...$("dolls").children].forEach((bar, index) =>
    bar.classList.toggle("chosen", index === chosen),
  );
}

function showLegend() {
  const { outcomes, reasons, root } = state.search;
  const row = (name, count, outcome) => {
    const cut = outcome === CUT_BY_BOUND || outcome === CUT_BY_CONSTRAINT;
    const swatch = element("span", { className: cut ? "swatch" : "swatch round" });
    swatch.style.background = DATA.colours[outcome];
    const cells = [[swatch, name], [grouped(count)], [shareText(count, tree.total[root])]];
    return element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
  };
  const plain = (outcome) =>
    outcomes[outcome] ? [row(DATA.outcomes[outcome], outcomes[outcome], outcome)] : [];
  const others = reasons.slice(LISTED_REASONS).reduce((sum, [, count]) => sum + count, 0);
  const cuts = [
    ...reasons.slice(0, LISTED_REASONS),
    ...(others ? [["other constraints", others]] : []),
  ];
  $("legend").replaceChildren(
    ...plain(BRANCHED),
    ...cuts.map(([name, count]) =>
      row(`cut by ${name}`, count, name === "bound" ? CUT_BY_BOUND : CUT_BY_CONSTRAINT),
    ),
    ...plain(LEAF),
    ...plain(NEW_INCUMBENT),
  );
}

function showVerdict({ title, standing, findings = [], faulty }) {
  const close = element("button", { ariaLabel: "Close", onclick: closeVerdict }, "×");
  const said = findings.map((text, index) =>
    element("p", { className: index ? "blame" : "" }, text),
  );
  $("verdict").replaceChildren(
    close,
    element("h2", {}, title),
    element("p", {}, standing),
    ...said,
  );
  $("verdict").className = faulty === undefined ? "" : "fault";
  $("verdict").hidden = false;
}

function closeVerdict() {
  state.explanation = null;
  $("verdict").hidden = true;
  refresh();
}

function showInspector() {
  const node = state.selected;
  const unstored = tree.total[node] - tree.size[node];
  const facts = {
    outcome: outcomeOf(node),
    [tree.outcome[node] >= LEAF ? "cost" : "bound"]: boundText(node),
    "incumbent then": costText(tree.incumbent[node]),
    penalty: costText(tree.penalty[node]),
    step: grouped(tree.step[node]),
    depth: String(tree.depth[node]),
    subtree: `${counted(tree.total[node], "node")}, ${shareText(tree.total[node], tree.total[state.search.root])}`,
    ...(unstored && { "not stored": grouped(unstored) }),
  };
  const chip = (item) =>
    element("span", { className: item === tree.item[node] ? "placed" : "" }, DATA.items[item]);
  const chips = (bucket) =>
    bucket.length ? bucket.map(chip) : [element("span", { className: "empty" }, "empty")];
  const unplaced = tree.item[state.search.root] - tree.depth[node];
  $("inspector").replaceChildren(
    element("h2", {}, `Node ${tree.id[node]}: ${decisionOf(node)}`),
    element(
      "table",
      {},
      ...Object.entries(facts).map(([name, value]) =>
        element("tr", {}, element("th", {}, name), element("td", {}, value)),
      ),
    ),
    element(
      "ol",
      { id: "buckets" },
      ...bucketsOf(node).map((bucket) => element("li", {}, ...chips(bucket))),
    ),
    element(
      "p",
      { className: "hint" },
      unplaced > 0 ? `${counted(unplaced, "item")} still to place` : "",
    ),
  );
}
