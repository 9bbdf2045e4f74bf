// A case's profile: a table of the functions that gained time, and a differential flame graph.
import { chooseInCase, chosen } from "./address.js";
import { bold, codeLink, fill, html } from "./dom.js";

// A box narrower than this share of the graph is not drawn. The list of callees still leads to it.
const NARROWEST_BOX = 0.002;
const PROFILE_TERMS =
  "Figures are shares of the base’s whole time. Self time is spent in a function’s own code. " +
  "Total time includes the functions that it calls.";
const FLAME_HINT =
  "A box’s width is its total time in the candidate. Red boxes gained self time, and blue ones lost some. " +
  "Choose a box to zoom in, and again to zoom out.";

function functionCell({ name, place, link, touched }) {
  return [html("bdi", { class: "function" }, name), place && [" ", codeLink(link, place)], touched && " (edited)"];
}

function functionTable(functions) {
  const callerLine = (caller) => html("small", {}, "called from ", functionCell(caller));
  const row = (each) =>
    html(
      "tr",
      {},
      html("td", { class: "bad" }, bold(each.words), html("small", {}, each.kind)),
      html("td", {}, functionCell(each), each.caller && callerLine(each.caller)),
    );
  const headings = ["Added", "Function"].map((text) => html("th", { scope: "col" }, text));
  const head = html("thead", {}, html("tr", {}, headings));
  return html("table", { class: "functions" }, head, html("tbody", {}, functions.map(row)));
}

/** Gives each frame its `callers`, outermost first, and a `key` that names it in the address. */
function linkedFrames(frames) {
  const [stack, uses] = [[], new Map()];
  return frames.map((frame) => {
    const use = (uses.get(frame.name) ?? 0) + 1;
    uses.set(frame.name, use);
    const key = use > 1 ? `${frame.name} (${use})` : frame.name;
    stack[frame.depth] = { ...frame, key, callers: stack.slice(0, frame.depth) };
    return stack[frame.depth];
  });
}

/** Shows the chosen frame and its callers at full width, with its callees under it. `view` may be undefined. */
function placeBox(box, frame, view) {
  const fullWidth = frame === view || view?.callers.includes(frame);
  const { left, width } = view ?? { left: 0, width: 1 };
  const inView = (!view || frame.callers.includes(view)) && frame.width > NARROWEST_BOX * width;
  box.hidden = !fullWidth && !inView;
  box.ariaPressed = frame === view;
  box.style.left = fullWidth ? "0" : `${(100 * (frame.left - left)) / width}%`;
  box.style.width = fullWidth ? "100%" : `${(100 * frame.width) / width}%`;
}

function flameGraph(item) {
  const frames = linkedFrames(item.profile.frames);
  const readout = html("p", { class: "flame-readout", "aria-live": "polite" });
  const callees = html("div", { class: "callees", role: "group", "aria-label": "Functions to zoom in on" });
  const boxes = new Map(frames.map((frame) => [frame, box(frame)]));
  const chosenFrame = () => frames.find(({ key }) => key === chosen("zoom"));
  const choose = (frame) => chooseInCase(item, { zoom: frame === chosenFrame() ? null : frame.key });

  function describe(frame) {
    // The text never shrinks. At the end of the page that would scroll the graph, and move another box under the pointer.
    readout.style.minHeight = `${readout.getBoundingClientRect().height}px`;
    fill(readout, frame && [html("bdi", {}, bold(frame.name)), ": ", frame.words]);
  }

  function box(frame) {
    const preview = () => describe(frame);
    const listeners = { pointerenter: preview, focus: preview, click: () => choose(frame) };
    const button = html("button", { type: "button", class: frame.tone, ...listeners }, frame.name);
    button.style.setProperty("--depth", frame.depth);
    button.style.setProperty("--heat", frame.heat);
    return button;
  }

  /** A button of full size, since the box itself may be too thin to hit. */
  function calleeButton(frame) {
    const click = () => {
      choose(frame);
      boxes.get(frame).focus({ preventScroll: true });
    };
    return html("button", { type: "button", click }, frame.name);
  }

  let drawn = null;
  function draw() {
    const view = chosenFrame();
    if (view === drawn) return;
    drawn = view;
    for (const [frame, button] of boxes) placeBox(button, frame, view);
    describe(view);
    const called = frames.filter((frame) => frame.callers.at(-1) === view);
    callees.style.minHeight = `${callees.getBoundingClientRect().height}px`;
    fill(callees, called.length > 0 && html("span", {}, view ? "It calls" : "Start at"), called.map(calleeButton));
  }

  const area = html("div", { class: "flame", role: "group", "aria-label": "Flame graph" }, [...boxes.values()]);
  area.style.setProperty("--rows", Math.max(...frames.map(({ depth }) => depth)) + 1);
  area.addEventListener("pointerleave", () => chosenFrame() && describe(chosenFrame()));
  const parts = [html("figcaption", {}, FLAME_HINT), html("div", { class: "flame-window" }, area), readout, callees];
  return { figure: html("figure", {}, parts), draw };
}

/** Returns the section's elements, and `draw()`, which zooms the graph as the address says. */
export function profileSection(item) {
  const { note, functions, frames } = item.profile;
  const graph = frames.length > 0 ? flameGraph(item) : null;
  const elements = [
    html("h3", {}, "Where the time went"),
    note && html("p", {}, html("bdi", {}, note)),
    functions.length + frames.length > 0 && html("p", { class: "note" }, PROFILE_TERMS),
    functions.length > 0 && functionTable(functions),
    graph?.figure,
  ];
  return { elements, draw: () => graph?.draw() };
}
