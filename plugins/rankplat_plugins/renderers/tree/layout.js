// Which nodes the node-link view shows, and where. Widths are in units of one plain node.
const WHOLE_TREE_NODES = 160;
const OPENING_NODES = 110;
const UNFOLDED_NODES = 3000;
const CROWD = 16; // among more siblings than this, runs of equal cuts share one mark

// Opens the largest subtrees below `top` until about `budget` more nodes show.
function unfoldLargest(top, budget) {
  const folded = [];
  const gather = (start) => {
    for (const stack = [start]; stack.length; ) {
      const node = stack.pop();
      if (state.open.has(node)) stack.push(...childrenOf(node));
      else if (tree.size[node] > 1) folded.push(node);
    }
  };
  for (gather(top); budget > 0 && folded.length; ) {
    const largest = folded.reduce((best, node, at) => (tree.total[node] > tree.total[folded[best]] ? at : best), 0);
    const [node] = folded.splice(largest, 1);
    state.open.add(node);
    budget -= childrenOf(node).length;
    gather(node);
  }
}

// Leaves open only the ways to the incumbents and to the explained ranking.
function foldFruitless() {
  const ways = [...state.search.found.flatMap((each) => pathTo(each.node)), ...(state.explanation?.path ?? [])];
  state.open = new Set([state.search.root, ...ways]);
}

// A small tree shows whole. A larger one adds its heaviest subtrees, as far as there is room.
function openAtFirst() {
  const { root } = state.search;
  foldFruitless();
  const small = tree.size[root] <= WHOLE_TREE_NODES;
  unfoldLargest(root, small ? Infinity : Math.max(OPENING_NODES - shownMarks().length, OPENING_NODES / 3));
}

// Parents come first. A mark is a node, a run of cuts, or the unstored rest of a node's subtree.
function shownMarks() {
  const marks = [{ node: state.search.root, depth: 0, run: 1 }];
  const explained = state.explanation?.path.at(-1);
  for (const mark of marks) {
    const { node } = mark;
    mark.children = [];
    if (mark.rest || tree.total[node] === 1) continue;
    mark.folded = !state.open.has(node) && (node === state.selected || !holds(node, state.selected));
    if (mark.folded) continue;
    const children = childrenOf(node);
    const plain = (each) => tree.total[each] === 1 && each !== state.selected && each !== explained;
    for (const child of children) {
      const last = mark.children.at(-1);
      const joins = children.length > CROWD && last && plain(last.node) && plain(child);
      if (joins && tree.outcome[last.node] === tree.outcome[child] && !tree.fruitful[child]) last.run++;
      else mark.children.push({ node: child, parent: mark, depth: mark.depth + 1, run: 1 });
    }
    if (tree.unstored.has(node))
      mark.children.push({ node, parent: mark, depth: mark.depth + 1, rest: tree.unstored.get(node) });
    marks.push(...mark.children);
  }
  return marks;
}

const hiddenIn = (mark) => (mark.rest ? mark.rest.count : mark.folded ? tree.total[mark.node] : 0);

// Folded subtrees grow with their share of the largest, so the eye finds where the work went.
function widthOf(mark, largest) {
  if (mark.run > 1) return 1.6;
  return hiddenIn(mark) ? 1.2 + Math.min(5, Math.log10(largest)) * Math.sqrt(hiddenIn(mark) / largest) : 1;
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
      child.x = Math.max(child.x, outline.at(-level)[1] - own.at(-level)[0] + (level > 1 ? 0.5 : 0));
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
  mark.outline.push(...(hiddenIn(mark) ? [own(), own()] : [own()]));
}

function layOut() {
  const marks = shownMarks();
  const largest = marks.reduce((most, mark) => Math.max(most, hiddenIn(mark)), 1);
  for (const mark of marks.toReversed()) {
    mark.width = widthOf(mark, largest);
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
