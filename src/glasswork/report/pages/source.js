// The stepper of a Python program. A position is a line that is about to run, or else the end.

const WINDOW = 150, BANDS = 8, BAND = 36; // The raster's most ticks and registers, and their pixels.
const lines = [...byId("source").children], count = (number) => number.toLocaleString("en");
let tick, digits, bands, span;

// A value as Python writes it, with the items marked that differ from those `before`.
// If it has lost items, its brackets are marked too.
function value([open, ...items], before) {
  const close = items.pop(), old = before?.slice(1, -1);
  const spans = items.map((item, k) => element("span", item === old?.[k] ? "" : "new", item));
  const bracket = (text) => (items.length < old?.length ? element("span", "new", text) : text);
  const listed = spans.flatMap((span, k) => (k ? [", ", span] : span));
  return element("code", "", bracket(open), ...listed, bracket(close));
}

function showVariables(step) {
  const previous = run.steps.slice(0, now).findLast((each) => each.function === step?.function);
  const before = new Map((previous ?? step)?.variables);
  const rows = (step?.variables ?? []).map(([name, index]) =>
    row(name, value(run.values[index], run.values[before.get(name)])),
  );
  const heading = step
    ? [`Variables of ${step.function}`, element("small", "", "decoded from the neurons")]
    : [run.failure ? "The run has failed" : "The run has ended"];
  byId("scope").replaceChildren(...heading);
  byId("variables").replaceChildren(...rows);
}

function showLine(step) {
  const current = lines[(step ?? run.steps.at(-1))?.line - 1];
  for (const line of lines) {
    line.classList.toggle("current", line === current && Boolean(step));
    line.classList.toggle("failed", line === current && !step && Boolean(run.failure));
  }
  if (now > 0) reveal(current, byId("source")); // At the start, the tables above stay in view.
}

// The registers that a tick wrote, each with the patterns of its layers, the highest digit first.
function written(number) {
  const [action, ...contents] = run.ticks[number];
  return run.actions[action][1].map((name, k) => [name, run.contents[contents[k]].toReversed()]);
}

function neurons(layers) {
  return layers.flatMap((layer) => [...patterns[layer]]);
}

// The registers that are written most often.
function busiest() {
  const writes = new Map();
  for (const [action] of run.ticks) {
    for (const name of run.actions[action][1]) writes.set(name, (writes.get(name) ?? 0) + 1);
  }
  return [...writes.keys()].sort((a, b) => writes.get(b) - writes.get(a)).slice(0, BANDS);
}

// A register keeps its activity until it is written again. Before its first write, it is blank.
function drawRaster() {
  const first = tick - (tick % span), end = Math.min(first + span, run.ticks.length);
  const held = new Map(), columns = [];
  for (let t = 0; t < end; t++) {
    const [action, ...contents] = run.ticks[t];
    run.actions[action][1].forEach((name, k) => held.set(name, contents[k]));
    if (t >= first) columns.push(bands.map((name) => run.contents[held.get(name)]?.[0]));
  }
  const band = patterns[0].length + 2;
  paint(byId("raster"), span, band * bands.length, (t, y) => {
    const units = columns[t]?.[Math.floor(y / band)];
    return patterns[units]?.[y % band] ?? 0;
  });
  byId("window").textContent =
    `ticks ${count(first)} to ${count(end - 1)}, for the units digit of the busiest registers`;
  byId("cursor").style.left = `${(100 * (tick - first)) / span}%`;
}

function showTick() {
  const end = run.ticks.length - 1;
  byId("network-tick").value = tick;
  disable("tick-back", tick === 0);
  disable("tick-next", tick === end);
  byId("tick-position").textContent = `tick ${count(tick)} of ${count(end)}`;
  const [gates] = run.actions[run.ticks[tick][0]];
  byId("gates").replaceChildren(...gates.map((gate) => element("span", "open", gate)));
  if (!gates.length) byId("gates").append("None: only the controller changes.");
  const rows = written(tick).map(([name, layers]) => {
    const all = neurons(layers), spelled = layers.map((layer) => digits[layer]).join("");
    const strip = paint(element("canvas", "strip"), all.length, 1, (unit) => all[unit]);
    return row(name, element("code", "", spelled), strip);
  });
  byId("registers").replaceChildren(...rows);
  drawRaster();
}

function prepare() {
  const codes = run.digits.map(unpacked);
  const agrees = (pattern) => (code) => code.every((level, k) => level * pattern[k] > 0);
  digits = patterns.map((pattern) => "0123456789"[codes.findIndex(agrees(pattern))] ?? "?");
  bands = busiest();
  span = Math.min(WINDOW, run.ticks.length);
  byId("bands").replaceChildren(...bands.map((name) => element("div", "", name)));
  byId("raster").style.height = `${BAND * bands.length}px`;
  byId("cursor").style.width = `${100 / span}%`;
  byId("network-tick").max = run.ticks.length - 1;
  const output = run.failure ? element("div", "fails", run.failure) : cells(run.output);
  output.id = "output";
  byId("streams").replaceChildren(
    row("input", cells(run.input)),
    row("output", output),
    ...(run.wanted ? [row("wanted", cells(run.wanted, () => "fails"))] : []),
  );
  const visited = new Set(run.steps.map((step) => step.line));
  lines.forEach((line, k) => line.classList.toggle("visited", visited.has(k + 1)));
  return run.steps.length;
}

function show(chosenTick) {
  const step = run.steps[now], end = run.ticks.length - 1;
  tick = chosenTick ?? step?.tick ?? end;
  showLine(step);
  showVariables(step);
  if (byId("ticks").open) showTick();
  const where = step ? `step ${count(now + 1)} of ${count(last)}, line ${step.line}` : "the end";
  return `${where}, tick ${count(step?.tick ?? end)}`;
}

// Go to a tick, and to the line that it serves. The ticks before the first line read the input.
function goToTick(number) {
  const end = run.ticks.length - 1, chosen = Math.max(0, Math.min(end, number));
  pause();
  go(chosen === end ? last : run.steps.findLastIndex((step) => step.tick <= chosen), chosen);
}

// A line that wraps goes on further in than it began.
for (const line of document.querySelectorAll(".code li")) {
  line.style.setProperty("--hanging", `${9 + Math.max(0, line.textContent.search(/\S/))}ch`);
}

// A click on a line goes to the next time that it runs, or else to the first.
byId("source").onclick = (event) => {
  const line = lines.indexOf(event.target.closest("li")) + 1;
  const visits = run.steps.flatMap((step, k) => (step.line === line ? k : []));
  if (visits.length && getSelection().isCollapsed) go(visits.find((k) => k > now) ?? visits[0]);
};
byId("ticks").ontoggle = showTick;
byId("ticks").onkeydown = (event) => {
  if (!byId("ticks").open || !stepFor(event)) return;
  event.stopPropagation();
  goToTick(tick + stepFor(event));
};
byId("tick-back").onclick = () => goToTick(tick - 1);
byId("tick-next").onclick = () => goToTick(tick + 1);
byId("network-tick").oninput = (event) => goToTick(Number(event.target.value));
byId("raster").onclick = (event) => goToTick(tick - (tick % span) + columnAt(event));
