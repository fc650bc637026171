"use strict";
// The controls of every stepper. Users' symbols only ever go into text nodes.
// The script after this defines prepare(), which gives the last position of `run`, and show(),
// which draws the position `now` and gives it in words.

const byId = (id) => document.getElementById(id);
const runs = JSON.parse(byId("runs").textContent);
const LOW = [213, 94, 0], HIGH = [0, 114, 178], PLAY_MS = 500;
let run, patterns, now, last, timer;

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

function unpacked(text) {
  return Int8Array.from(atob(text), (byte) => byte.charCodeAt(0));
}

function columnAt(click) {
  return Math.floor((click.offsetX / click.target.clientWidth) * click.target.width);
}

// Scroll a box, and never the page, until a part of it is in view.
function reveal(part, box) {
  if (!part) return;
  const seen = box.getBoundingClientRect(), place = part.getBoundingClientRect();
  if (place.top < seen.top || place.bottom > seen.bottom) box.scrollTop += place.top - seen.top - 40;
}

// A button that is disabled outright would lose the focus.
function disable(id, disabled) {
  byId(id).setAttribute("aria-disabled", disabled);
}

// The step that an arrow key asks for, unless what has the focus uses that key itself.
function stepFor(event) {
  const taken = event.target.closest("input, select, [tabindex]"); // What scrolls has a tabindex.
  const modified = event.altKey || event.metaKey || event.ctrlKey;
  return taken || modified ? 0 : ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0);
}

function go(position, ...details) {
  now = Math.max(0, Math.min(last, position));
  byId("tick").value = now;
  disable("back", now === 0);
  disable("next", now === last);
  byId("position").textContent = show(...details);
  if (now === last) pause();
}

function choose(index) {
  run = runs[index];
  patterns = run.patterns.map(unpacked);
  byId("tick").max = last = prepare();
  pause();
  go(0);
}

function pause() {
  timer = clearInterval(timer);
  byId("play").textContent = "Play";
}

function play() {
  if (now === last) go(0);
  timer = setInterval(() => go(now + 1), PLAY_MS);
  byId("play").textContent = "Pause";
}

byId("run").onchange = (event) => choose(event.target.selectedIndex);
byId("back").onclick = () => go(now - 1);
byId("next").onclick = () => go(now + 1);
byId("play").onclick = () => (timer ? pause() : play());
byId("tick").oninput = (event) => go(Number(event.target.value));
document.onkeydown = (event) => {
  if (stepFor(event)) go(now + stepFor(event));
};
