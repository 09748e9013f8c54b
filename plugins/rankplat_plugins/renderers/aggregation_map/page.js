// The state of the page and its controls.

const FEW_LISTS = 5;
const START = { delta: DATA.deltas.indexOf(DATA.delta), nu: DATA.nus.indexOf(DATA.nu) };
const state = { ...START, cells: CELLS_AT_FIRST, picked: null, query: "", order: { column: 1, sign: -1 } };

function currentSetting() {
  const kStar = DATA.k_star[state.delta][state.nu], depth = Math.min(kStar, DATA.rows);
  return {
    delta: DATA.deltas[state.delta], nu: DATA.nus[state.nu], kStar, depth,
    groups: DATA.groups[state.delta][state.nu], overlaps: DATA.overlaps[depth] ?? [],
  };
}

function choose(delta, nu) {
  Object.assign(state, { delta, nu, cells: CELLS_AT_FIRST, picked: null });
  const setting = currentSetting();
  for (const name of ["delta", "nu"]) {
    byId(name).value = state[name];
    byId(name).setAttribute("aria-valuetext", setting[name]);
    byId(`${name}-value`).textContent = setting[name];
  }
  byId("k-star").textContent = setting.kStar ? `k* = ${grouped(setting.kStar)}` : "No estimate";
  byId("caution").hidden = !setting.kStar || DATA.beats_chance[delta][nu];
  byId("reset").disabled = delta === START.delta && nu === START.nu;
  markGrid(delta, nu);
  markDelta(setting.delta);
  showMap();
  showSets();
}

function showMap() {
  drawMap(currentSetting(), state.cells, () => {
    state.cells *= 3;
    showMap();
  });
  markFound();
}

function showSets() {
  drawOverlap(currentSetting(), state.picked, (set) => {
    state.picked = state.picked === set ? null : set;
    showSets();
    document.querySelectorAll(".set")[set].focus({ preventScroll: true });
  });
  showTable();
}

function showTable() {
  drawTable(currentSetting(), state, (column) => {
    const first = column === 1 ? -1 : 1;
    state.order = { column, sign: column === state.order.column ? -state.order.sign : first };
    showTable();
    byId("table").querySelector("[aria-sort] button").focus({ preventScroll: true });
  });
}

function markFound() {
  for (const row of byId("map").querySelectorAll("[data-object]")) {
    row.classList.toggle("found", matches(DATA.objects[row.dataset.object], state.query));
  }
}

function find() {
  state.query = byId("find").value.trim().toLowerCase();
  markFound();
  const map = byId("map"), first = map.querySelector(".found");
  if (first) map.scrollTop += first.getBoundingClientRect().top - map.getBoundingClientRect().top - 120;
  showTable();
  drawConsensus(state.query);
}

// Lights up the object under the pointer in every group.
function point({ target }) {
  const object = target.closest("[data-object]")?.dataset.object;
  for (const row of document.querySelectorAll(".pointed")) row.classList.remove("pointed");
  for (const row of document.querySelectorAll(`[data-object="${object}"]`)) row.classList.add("pointed");
}

function nearestDelta(wanted) {
  const distances = DATA.deltas.map((delta) => Math.abs(delta - wanted));
  return distances.indexOf(Math.min(...distances));
}

function describeLists() {
  const ends = new Set([Math.min(...DATA.lengths), Math.max(...DATA.lengths)].map(grouped));
  const repeats = DATA.repeats.reduce((a, b) => a + b);
  const dropped = repeats ? `, ${counted(repeats, "repeat")} dropped` : "";
  return `${DATA.lists.length} lists of ${[...ends].join(" to ")} objects${dropped}`;
}

document.querySelector("main").classList.toggle("many", DATA.lists.length > FEW_LISTS);
const markGrid = drawGrid(choose);
const markDelta = drawDeltaPlot((delta) => choose(nearestDelta(delta), state.nu));
const slide = () => choose(byId("delta").valueAsNumber, byId("nu").valueAsNumber);

byId("about").textContent = describeLists();
byId("caution").textContent = DATA.caution;
byId("ramp").style.background = `linear-gradient(to right, ${DATA.shades})`;
byId("nu-control").hidden = DATA.nu === null;
filled(byId("delta"), { max: DATA.deltas.length - 1, input: slide }, []);
filled(byId("nu"), { max: DATA.nus.length - 1, input: slide }, []);
filled(byId("reset"), { click: () => choose(START.delta, START.nu) },
  [`Back to δ = ${DATA.delta}${DATA.nu === null ? "" : `, ν = ${DATA.nu}`}`]);
filled(byId("find"), { input: find }, []);
filled(byId("map"), { mouseover: point, mouseleave: point }, []);
drawConsensus("");
choose(START.delta, START.nu);
