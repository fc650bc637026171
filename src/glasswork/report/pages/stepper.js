"use strict";
// Steps through the traces in #runs. Users' symbols only ever go into textContent.

const byId = (id) => document.getElementById(id);
const runs = JSON.parse(byId("runs").textContent);
const LOW = [213, 94, 0], HIGH = [0, 114, 178], BLANK = "·", BAND = 39, PLAY_MS = 500;
let run, patterns, now, timer;

function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function row(name, ...contents) {
  return element("tr", "", element("th", "", name), ...contents.map((c) => element("td", "", c)));
}

function cells(texts, classOf = () => "") {
  return element("div", "cells", ...texts.map((text, k) => element("span", classOf(k), text)));
}

// Fill a canvas with one pixel for each activity, a signed byte.
function paint(canvas, width, height, activityAt) {
  Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const level = activityAt(pixel % width, Math.floor(pixel / width)) / 127;
    image.data.set([...(level < 0 ? LOW : HIGH), 215 * Math.abs(level)], 4 * pixel);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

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
    const strip = paint(element("canvas", "strip"), pattern.length, 1, (unit) => pattern[unit]);
    strip.title = `${pattern.length} neurons`;
    return row(name, cells([tick.registers[q]], () => (changed ? "new" : "")), strip);
  });
  byId("registers").replaceChildren(...rows);
}

function showState(state) {
  for (const part of document.querySelectorAll(".state, .arrow")) {
    part.classList.toggle("current", Number(part.dataset.state ?? part.dataset.source) === state);
  }
  const box = document.querySelector(".state.current rect"), view = document.querySelector(".diagram");
  if (box) {
    const seen = view.getBoundingClientRect(), place = box.getBoundingClientRect();
    if (place.top < seen.top || place.bottom > seen.bottom) view.scrollTop += place.top - seen.top - 40;
  }
}

function go(number) {
  const last = run.ticks.length - 1;
  now = Math.max(0, Math.min(last, number));
  const tick = run.ticks[now];
  const state = tick.state === null ? "" : tick.state ? `, state ${tick.state}` : ", loading";
  byId("tick").value = now;
  byId("position").textContent = `tick ${now} of ${last}${state}`;
  byId("back").disabled = now === 0;
  byId("next").disabled = now === last;
  byId("cursor").style.left = `${(100 * now) / (last + 1)}%`;
  for (const gate of byId("gates").children) {
    gate.classList.toggle("open", tick.gates.includes(gate.textContent));
  }
  showStreams(tick);
  showRegisters(tick);
  showState(tick.state);
  if (now === last) pause();
}

// Every layer gets a band of the same height, which samples its neurons if there are too many.
function drawRaster() {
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

function choose(index) {
  run = runs[index];
  patterns = run.patterns.map((text) => Int8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
  const gates = new Set(run.ticks.flatMap((tick) => tick.gates));
  byId("gates").replaceChildren(...[...gates].map((gate) => element("span", "", gate)));
  byId("tick").max = run.ticks.length - 1;
  pause();
  drawRaster();
  go(0);
}

function pause() {
  timer = clearInterval(timer);
  byId("play").textContent = "Play";
}

function play() {
  if (byId("next").disabled) go(0);
  timer = setInterval(() => go(now + 1), PLAY_MS);
  byId("play").textContent = "Pause";
}

byId("run").onchange = (event) => choose(event.target.selectedIndex);
byId("back").onclick = () => go(now - 1);
byId("next").onclick = () => go(now + 1);
byId("play").onclick = () => (timer ? pause() : play());
byId("tick").oninput = (event) => go(Number(event.target.value));
byId("raster").onclick = (event) =>
  go(Math.floor((event.offsetX / event.target.clientWidth) * run.ticks.length));
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey && !event.target.matches("input, select")) go(now + step);
};
choose(byId("run").selectedIndex);
