// The incumbent and the lower bound against the step, above the slider.
const SLIDER_STOPS = 2000;

const timeline = {
  canvas: $("curves"),

  span: () => Math.max(1, state.search.last - state.search.first),

  // A step as a share of the axis, and back.
  along(step) {
    const offset = clamp(step - state.search.first, 0, this.span());
    return $("log").checked ? Math.log1p(offset) / Math.log1p(this.span()) : offset / this.span();
  },

  stepAlong(share) {
    const offset = $("log").checked
      ? Math.expm1(share * Math.log1p(this.span()))
      : share * this.span();
    return state.search.first + Math.round(offset);
  },

  incumbentAt: (step) =>
    state.search.incumbents.findLast((each) => each.step <= step)?.cost ?? NO_COST,

  boundAt(step) {
    const [, bound] = state.search.bounds.findLast(([from]) => from <= step);
    return Math.min(bound, this.incumbentAt(step));
  },

  // Incumbents that all come early would crowd into the corner of a linear axis.
  start() {
    const { found, first } = state.search;
    $("log").checked =
      this.span() > 500 && found.length > 1 && found.at(-2).step - first < this.span() / 10;
    $("slider").max = Math.min(this.span(), SLIDER_STOPS);
  },

  draw() {
    const { pen, width, height } = begin(this.canvas);
    const { incumbents, bounds, first, last } = state.search;
    const steps = [
      ...new Set([...incumbents.map((each) => each.step), ...bounds.map(([step]) => step), last]),
    ];
    steps.sort((one, other) => one - other);
    const curves = [this.boundAt, this.incumbentAt].map((at) =>
      steps.map((step) => [step, at.call(this, step)]).filter(([, cost]) => cost < NO_COST),
    );
    const costs = curves.flat().map(([, cost]) => cost);
    const [least, most] = [Math.min, Math.max].map((pick) =>
      costs.reduce((one, other) => pick(one, other), costs[0] ?? 0),
    );
    const floor = height - 18;
    const x = (step) => GUTTER + this.along(step) * (width - GUTTER - RIGHT);
    const y = (cost) => floor - 3 - ((cost - least) / (most - least || 1)) * (floor - 10);
    const [lower, upper] = curves.map((curve) =>
      curve.flatMap(([step, cost], at) => [
        [x(step), y(curve[at - 1]?.[1] ?? cost)],
        [x(step), y(cost)],
      ]),
    );
    const labels = new Labels(pen, GUTTER, width, height);
    for (const step of this.ticks()) {
      line(pen, FAINT, 1, [x(step), 2], [x(step), floor + 3]);
      const text = first > this.span() / 10 ? grouped(step) : compact(step);
      labels.place(
        text,
        MUTED,
        [x(step), floor + 10, 0],
        [x(step) + 4, floor + 10, -1],
        [x(step), floor + 10, 1],
      );
    }
    for (const cost of new Set([least, most]))
      write(pen, costText(cost), GUTTER - 10, y(cost), MUTED, "right");
    this.drawGap(pen, upper, lower);
    line(pen, DATA.colours[CUT_BY_BOUND], 2, ...lower);
    line(pen, DATA.colours[NEW_INCUMBENT], 2, ...upper);
    pen.fillStyle = DATA.colours[NEW_INCUMBENT];
    for (const { step, cost } of state.search.found)
      pen.fillRect(x(step) - 2.5, y(cost) - 2.5, 5, 5);
    const middle = this.stepAlong(0.75);
    for (const [name, cost, outcome] of [
      ["incumbent", this.incumbentAt(middle), NEW_INCUMBENT],
      ["lower bound", this.boundAt(middle), CUT_BY_BOUND],
    ])
      labels.place(
        name,
        DATA.colours[outcome],
        [x(middle), y(cost) - 9, 0],
        [x(middle), y(cost) + 9, 0],
        [x(middle) - 40, y(cost) - 9, -1],
      );
    const now = Math.min(state.step, last);
    line(pen, INK, 1, [x(now), 0], [x(now), floor + 3]);
    $("moment").textContent =
      `step ${grouped(now)} · incumbent ${costText(this.incumbentAt(now))} · lower bound ${costText(this.boundAt(now))}`;
    // A slider that already stands for this step is left alone, or its arrow keys would stick.
    const slider = $("slider");
    if (this.stepAlong(slider.value / slider.max) !== now)
      slider.value = Math.round(this.along(now) * slider.max);
  },

  drawGap(pen, upper, lower) {
    pen.fillStyle = "#4c6a9216";
    through(pen, ...upper, ...lower.filter(([x]) => x >= upper[0]?.[0]).reverse());
    pen.fill();
  },

  ticks() {
    const { first, last } = state.search;
    const ticks = [];
    if ($("log").checked) {
      for (let offset = 1; offset <= this.span(); offset *= 10) ticks.push(first + offset);
      return ticks;
    }
    const power = 10 ** Math.floor(Math.log10(Math.max(1, this.span() / 5)));
    const gap = [1, 2, 5, 10]
      .map((factor) => factor * power)
      .find((each) => this.span() / each <= 10);
    for (let step = Math.ceil(first / gap) * gap; step <= last; step += gap) ticks.push(step);
    return ticks;
  },

  listen() {
    $("slider").oninput = ({ target }) => goToStep(this.stepAlong(target.value / target.max));
    $("log").onchange = () => this.draw();
    this.canvas.onclick = ({ offsetX }) =>
      goToStep(
        this.stepAlong(
          clamp((offsetX - GUTTER) / (this.canvas.clientWidth - GUTTER - RIGHT), 0, 1),
        ),
      );
  },
};
