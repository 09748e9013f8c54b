// Which nodes the node-link view shows, and where. Widths are in units of one plain node.
const WHOLE_TREE_NODES = 160;
const OPENING_NODES = 110;
const UNFOLDED_NODES = 3000;
const TIGHT_MARKS = 250;
const CROWD = 24; // siblings
const MINOR_SHARE = 0.01;

// Opens the largest subtrees below `top` until about `budget` more nodes show.
function unfoldLargest(top, budget) {
  const folded = [];
  const gather = (start) => {
    for (const stack = [start]; stack.length;) {
      const node = stack.pop();
      if (state.open.has(node)) stack.push(...childrenOf(node));
      else if (tree.size[node] > 1) folded.push(node);
    }
  };
  for (gather(top); budget > 0 && folded.length;) {
    const largest = folded.reduce(
      (best, node, at) => (tree.total[node] > tree.total[folded[best]] ? at : best),
      0,
    );
    const [node] = folded.splice(largest, 1);
    state.open.add(node);
    budget -= childrenOf(node).length;
    gather(node);
  }
}

// Leaves open only the ways to the incumbents and to the explained ranking.
function foldFruitless() {
  const ways = [
    ...state.search.found.flatMap((each) => pathTo(each.node)),
    ...(state.explanation?.path ?? []),
  ];
  state.open = new Set([state.search.root, ...ways]);
}

// A small tree shows whole. A larger one adds its heaviest subtrees, as far as there is room.
function openAtFirst() {
  const { root } = state.search;
  state.tight = false;
  foldFruitless();
  state.tight = shownMarks().length > TIGHT_MARKS;
  const small = tree.size[root] <= WHOLE_TREE_NODES;
  unfoldLargest(
    root,
    small
      ? Infinity
      : Math.max(OPENING_NODES - shownMarks().length, state.tight ? 0 : OPENING_NODES / 4),
  );
}

// Where they would crowd the picture, minor siblings side by side share one mark, until the
// selection comes near them.
function childMarks(parent) {
  const children = childrenOf(parent.node);
  const near = parent.node === state.selected || parent.node === tree.parent[state.selected];
  const crowded = !near && (children.length > CROWD || (state.tight && tree.fruitful[parent.node]));
  const most = Math.max(1, MINOR_SHARE * tree.total[state.search.root]);
  const minor = (node) =>
    tree.total[node] <= most &&
    !tree.fruitful[node] &&
    !state.open.has(node) &&
    !holds(node, state.selected);
  const marks = [];
  for (const node of children) {
    const last = marks.at(-1);
    if (crowded && last && minor(last.node) && minor(node)) {
      last.hidden = (last.hidden ?? tree.total[last.node]) + tree.total[node];
      last.run++;
    } else marks.push({ node, parent, depth: parent.depth + 1, run: 1 });
  }
  const rest = tree.unstored.get(parent.node);
  if (rest)
    marks.push({ node: parent.node, parent, depth: parent.depth + 1, rest, hidden: rest.count });
  return marks;
}

// Parents come first. A mark is a node, a run of siblings, or the unstored rest of a subtree.
// One that stands for `hidden` nodes is drawn as a triangle.
function shownMarks() {
  const marks = [{ node: state.search.root, depth: 0, run: 1 }];
  for (const mark of marks) {
    const { node } = mark;
    mark.children = [];
    if (mark.hidden || tree.total[node] === 1) continue;
    if (state.open.has(node) || (node !== state.selected && holds(node, state.selected)))
      marks.push(...(mark.children = childMarks(mark)));
    else mark.hidden = tree.total[node];
  }
  return marks;
}

// Reingold and Tilford's rule: subtrees stand as close as their outlines allow. An outline lists
// its levels from the deepest up, so that a parent adds itself at the end.
function joinOutlines(mark) {
  let outline = [];
  for (const child of mark.children) {
    const own = child.outline;
    const shared = Math.min(outline.length, own.length);
    child.x = shared ? -Infinity : 0;
    for (let level = 1; level <= shared; level++)
      child.x = Math.max(
        child.x,
        outline.at(-level)[1] - own.at(-level)[0] + (level > 1 ? 0.5 : 0),
      );
    const moved = own.map(([left, right]) => [left + child.x, right + child.x]);
    for (let level = 1; level <= shared; level++) {
      moved.at(-level)[0] = outline.at(-level)[0];
      outline.at(-level)[1] = moved.at(-level)[1];
    }
    if (moved.length > outline.length) outline = moved;
    child.outline = null;
  }
  const middle = mark.children.length ? mark.children.at(-1).x / 2 : 0;
  for (const child of mark.children) child.x -= middle;
  mark.outline = outline.map(([left, right]) => [left - middle, right - middle]);
  const own = () => [-mark.width / 2, mark.width / 2];
  // A triangle hangs into the level below.
  mark.outline.push(...(mark.hidden && mark.hidden !== mark.run ? [own(), own()] : [own()]));
}

function layOut() {
  const marks = shownMarks();
  const largest = marks.reduce((most, mark) => Math.max(most, mark.hidden ?? 0), 1);
  // Triangles grow with what they hide, so that the eye finds where the work went.
  const widest = Math.min(2 * Math.log10(largest), 2 + marks.length / 40);
  for (const mark of marks.toReversed()) {
    mark.width = mark.hidden ? 1.1 + widest * Math.sqrt(mark.hidden / largest) : 1;
    joinOutlines(mark);
  }
  for (const mark of marks) mark.x = mark.parent ? mark.x + mark.parent.x : 0;
  const { outline } = marks[0];
  return {
    marks,
    byNode: new Map(marks.filter((mark) => !mark.rest).map((mark) => [mark.node, mark])),
    left: Math.min(...outline.map(([left]) => left)),
    right: Math.max(...outline.map(([, right]) => right)),
    levels: outline.length,
  };
}
