// The actions, and the keys and buttons that run them.
function refresh() {
  if (!state.search) return;
  if (!holds(icicle.top, state.selected)) icicle.top = state.search.root;
  links.rearrange();
  draw();
  showInspector();
  $("fold").textContent = links.layout.byNode.get(state.selected).hidden ? "Unfold" : "Fold";
  $("fold").disabled = $("unfold").disabled = tree.total[state.selected] === 1;
  $("next").disabled = $("previous").disabled = !state.search.found.length;
}

function draw() {
  for (const view of [icicle, links, timeline]) view.draw();
}

function enterSearch(search) {
  Object.assign(state, { search, selected: search.root, step: Infinity });
  Object.assign(links, { layout: null }).view.fitted = true;
  icicle.top = search.crown;
  openAtFirst();
  timeline.start();
  for (const show of [showStory, showPicker, showLegend]) show();
}

function showSearch(search) {
  if (!search) return;
  enterSearch(search);
  refresh();
}

function select(node) {
  if (node === undefined || node < 0) return;
  if (searchOf(node) !== state.search) enterSearch(searchOf(node));
  for (const ancestor of pathTo(node).slice(0, -1)) state.open.add(ancestor);
  state.selected = node;
  refresh();
}

// The way to the node opens only while it is selected, so sliding leaves no trail.
function goToStep(step) {
  state.step = clamp(step, state.search.first, state.search.last);
  state.selected = nodeAtStep(state.search, state.step);
  refresh();
}

// Goes round. An incumbent past the cap is shown by its step and its nearest stored ancestor.
function jump(direction) {
  const { found } = state.search;
  if (!found.length) return;
  const slid =
    state.step < Infinity &&
    (state.step > tree.step[state.selected] || tree.unstored.has(state.selected));
  const now = slid ? state.step : tree.step[state.selected];
  const target =
    direction > 0
      ? (found.find((each) => each.step > now) ?? found[0])
      : (found.findLast((each) => each.step < now) ?? found.at(-1));
  state.step = target.step;
  select(target.node);
}

function toggleFold() {
  if (!state.open.delete(state.selected)) state.open.add(state.selected);
  refresh();
}

function moveSideways(offset) {
  const depth = tree.depth[state.selected];
  const parent = tree.parent[state.selected];
  const siblings = parent < 0 ? [] : childrenOf(parent);
  const level = links.layout.marks
    .filter((mark) => mark.depth === depth && !mark.rest)
    .map((mark) => mark.node);
  const neighbour = (nodes) => nodes[nodes.indexOf(state.selected) + offset];
  select(neighbour(siblings) ?? neighbour(level));
}

function showExplanation(ranking) {
  const explanation = (state.explanation = explain(ranking));
  $("ranking").value = rankingText(ranking.ranks);
  showVerdict(explanation);
  if (!explanation.path.length) return refresh();
  for (const node of explanation.path) state.open.add(node);
  state.step = Infinity;
  select(explanation.faulty ?? explanation.path.at(-1));
}

function explainTyped(event) {
  event.preventDefault();
  try {
    showExplanation(parseRanking($("ranking").value));
  } catch (error) {
    if (!(error instanceof TypingError)) throw error;
    closeVerdict();
    showVerdict({ title: "That is not a ranking of these items", standing: error.message });
  }
}

const nextSearch = (offset) =>
  showSearch(DATA.searches[DATA.searches.indexOf(state.search) + offset]);
const nextStep = (offset) =>
  goToStep((state.step < Infinity ? state.step : tree.step[state.selected]) + offset);

const BUTTONS = {
  next: () => jump(1),
  previous: () => jump(-1),
  fold: toggleFold,
  unfold() {
    state.open.add(state.selected);
    unfoldLargest(state.selected, UNFOLDED_NODES);
    refresh();
  },
  reset() {
    foldFruitless();
    state.selected = pathTo(state.selected).find((node) => !state.open.has(node)) ?? state.selected;
    refresh();
  },
  "zoom-in": () => links.zoom(1.4),
  "zoom-out": () => links.zoom(1 / 1.4),
  fit() {
    links.view.fitted = true;
    links.draw();
  },
  "explain-best": () => showExplanation(DATA.best),
};

const KEYS = {
  ArrowUp: () => select(tree.parent[state.selected]),
  ArrowDown: () => select(childrenOf(state.selected)[0]),
  ArrowLeft: () => moveSideways(-1),
  ArrowRight: () => moveSideways(1),
  " ": toggleFold,
  Enter: toggleFold,
  Home: () => select(state.search.root),
  n: BUTTONS.next,
  p: BUTTONS.previous,
  u: BUTTONS.unfold,
  r: BUTTONS.reset,
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS.fit,
  ",": () => nextStep(-1),
  ".": () => nextStep(1),
  "[": () => nextSearch(-1),
  "]": () => nextSearch(1),
};
const PANS = { ArrowUp: [0, 80], ArrowDown: [0, -80], ArrowLeft: [80, 0], ArrowRight: [-80, 0] };

// Controls keep the keys that they use themselves.
function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.id === "ranking") return;
  if (target.matches("button, input, select, summary") && (key === " " || key === "Enter")) return;
  if (target.matches("input, select") && key.length > 1) return;
  const action =
    event.shiftKey && PANS[key]
      ? () => links.pan(...PANS[key])
      : (KEYS[key] ?? KEYS[key.toLowerCase()]);
  if (!action) return;
  event.preventDefault();
  action();
}

function start() {
  buildPicker();
  const { node, ranking } = DATA.opening;
  const opening = ranking ?? DATA.best;
  state.explanation = opening && explain(opening);
  enterSearch(DATA.searches.findLast((search) => search.final) ?? DATA.searches.at(-1));
  if (opening) showExplanation(opening);
  if (!ranking) $("ranking").value = "";
  select(node ?? state.selected);
  for (const view of [icicle, links, timeline]) view.listen();
  for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = action;
  $("explain-best").disabled = !DATA.best;
  $("explain").onsubmit = explainTyped;
  document.onkeydown = onKey;
  const resized = new ResizeObserver(draw);
  for (const view of [icicle, links, timeline]) resized.observe(view.canvas);
}

$("headline").textContent = DATA.headline;
loadTree().then(() => {
  if (DATA.searches.length) start();
  else {
    $("story").textContent = "No tree search was needed, or none was recorded.";
    for (const part of document.querySelectorAll("main, aside, form")) part.hidden = true;
  }
  document.body.dataset.ready = "true";
});
