// Phones draw no scroll bars, so a table, program or picture that is too wide for its box says that it is.
for (const box of document.querySelectorAll(".wide, .plot, .diagram")) {
  const cue = Object.assign(document.createElement("p"), { className: "cue" });
  const what = box.querySelector("table") ? "columns" : box.querySelector("pre") ? "of the program" : "of the picture";
  cue.textContent = `Slide sideways for more ${what} →`;
  const update = () => { cue.hidden = box.scrollWidth <= box.clientWidth + 1; };
  update();
  box.prepend(cue);
  new ResizeObserver(update).observe(box.lastElementChild);
  addEventListener("resize", update);
}
