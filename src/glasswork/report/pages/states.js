// The stepper of states and rules, or of a trained controller. A position is a tick.

const BLANK = "·", BAND = 39;

function memoryAfter(m, last) {
  return new Map(run.ticks.slice(0, last + 1).flatMap((tick) => tick.writes[m]));
}

function memoryRow(memory, m) {
  const tick = run.ticks[now], entries = memoryAfter(m, now), head = tick.registers[memory.key];
  let keys = [...entries.keys()];
  if (memory.tape) {
    const used = [...memoryAfter(m, run.ticks.length).keys(), head].map(Number).filter(isFinite);
    keys = Array.from({ length: Math.max(0, ...used) + 1 }, (_, k) => String(k));
  }
  const texts = keys.map((key) => (memory.tape ? "" : `${key} → `) + (entries.get(key) ?? BLANK));
  const written = (key) => tick.writes[m].some(([changed]) => changed === key);
  const classOf = (k) => `${keys[k] === head ? "head" : ""} ${written(keys[k]) ? "new" : ""}`;
  return row(memory.name, cells(texts, classOf));
}

function showStreams(tick) {
  const output = run.ticks.slice(0, now + 1).map((each) => each.output).filter(Boolean);
  const emitted = cells(output, (k) => (tick.output && k === output.length - 1 ? "new" : ""));
  emitted.id = "output";
  byId("streams").replaceChildren(
    row("input", cells(run.input, (k) => (k === tick.read ? "head" : k < tick.read ? "past" : ""))),
    ...run.memories.map(memoryRow),
    row("output", emitted),
    ...(run.wanted ? [row("wanted", cells(run.wanted))] : []),
  );
}

function showRegisters(tick) {
  const rows = run.layers.map((name, q) => {
    const pattern = patterns[tick.activity[q]];
    const changed = now > 0 && run.ticks[now - 1].registers[q] !== tick.registers[q];
    const held = cells([tick.registers[q]], () => (changed ? "new" : ""));
    if (!pattern) return row(name, held);
    const strip = paint(element("canvas", "strip"), pattern.length, 1, (unit) => pattern[unit]);
    strip.title = `${pattern.length} neurons`;
    return row(name, held, strip);
  });
  byId("registers").replaceChildren(...rows);
}

// Every layer gets a band of the same height, which samples its neurons if there are too many.
function drawRaster() {
  if (!run.patterns.length) return;
  const sizes = run.ticks[0].activity.map((index) => patterns[index].length);
  const rows = Math.min(128, Math.max(...sizes)), band = rows + Math.ceil(rows / 8);
  paint(byId("raster"), run.ticks.length, band * sizes.length, (t, y) => {
    const q = Math.floor(y / band), unit = Math.floor(((y % band) * sizes[q]) / rows);
    return patterns[run.ticks[t].activity[q]][unit] ?? 0;
  });
  byId("raster").style.height = `${BAND * sizes.length}px`;
  byId("bands").replaceChildren(...run.layers.map((name) => element("div", "", name)));
  byId("cursor").style.width = `${100 / run.ticks.length}%`;
}

// Light the state, and once a rule of it has been taken, that rule and its arrow.
function showState({ state, rule }) {
  for (const part of document.querySelectorAll(".diagram [data-state]")) {
    const place = part.dataset;
    const lit = Number(place.state) === state && (!place.rule || Number(place.rule) === rule);
    part.classList.toggle("current", lit);
  }
  reveal(document.querySelector(".state.current rect"), document.querySelector(".diagram"));
}

function prepare() {
  const gates = new Set(run.ticks.flatMap((tick) => tick.gates));
  byId("gates").replaceChildren(...[...gates].map((gate) => element("span", "", gate)));
  drawRaster();
  return run.ticks.length - 1;
}

function show() {
  const tick = run.ticks[now];
  byId("cursor").style.left = `${(100 * now) / run.ticks.length}%`;
  for (const gate of byId("gates").children) {
    gate.classList.toggle("open", tick.gates.includes(gate.textContent));
  }
  showStreams(tick);
  showRegisters(tick);
  showState(tick);
  const state = tick.state === null ? "" : tick.state ? `, state ${tick.state}` : ", reading the input";
  return `tick ${now} of ${last}${state}`;
}

byId("raster").onclick = (event) => go(columnAt(event));
