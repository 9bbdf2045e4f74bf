// A differential flame graph: callers above callees, as wide as their time in the candidate.
import { bold, codeLink, fill, html, joined } from "./dom.js";

const ROW_HEIGHT_EM = 1.9;
// Places are rounded, so a callee may seem to end just after its caller.
const ROUNDING = 1e-5;

const holds = (outer, inner) =>
  outer.depth <= inner.depth &&
  inner.left >= outer.left - ROUNDING &&
  inner.left + inner.width <= outer.left + outer.width + ROUNDING;

function functionList(functions) {
  const entry = ({ name, words, place, link, touched }) =>
    html(
      "li",
      {},
      html("b", { class: "bad" }, words),
      html("bdi", { class: "function" }, name),
      html("span", { class: "quiet" }, place && codeLink(link, place), touched && " (edited)"),
    );
  return functions.length > 0 && html("ol", { class: "functions" }, functions.map(entry));
}

function graph(frames) {
  const hint = "Red gained time of its own, and blue lost some. Choose a function to zoom in, and again to zoom out.";
  const readout = html("figcaption", { "aria-live": "polite" }, hint);
  const boxes = frames.map(box);
  let zoomed = null;

  function box(frame) {
    const describe = () =>
      fill(readout, html("span", {}, joined([html("bdi", {}, bold(frame.name)), frame.words], ": ")));
    const click = () => {
      zoomed = zoomed === frame ? null : frame;
      place();
    };
    const attributes = { type: "button", class: frame.tone, pointerenter: describe, focus: describe, click };
    const button = html("button", attributes, frame.name);
    button.style.top = `${frame.depth * ROW_HEIGHT_EM}em`;
    button.style.setProperty("--heat", frame.heat);
    return button;
  }

  function place() {
    const view = zoomed ?? { left: 0, width: 1, depth: 0 };
    frames.forEach((frame, index) => {
      const isCaller = holds(frame, view);
      boxes[index].hidden = !isCaller && !holds(view, frame);
      boxes[index].style.left = isCaller ? "0" : `${(100 * (frame.left - view.left)) / view.width}%`;
      boxes[index].style.width = isCaller ? "100%" : `${(100 * frame.width) / view.width}%`;
    });
  }

  place();
  const area = html("div", { class: "flame", role: "group", "aria-label": "Flame graph" }, boxes);
  area.style.height = `${(Math.max(...frames.map(({ depth }) => depth)) + 1) * ROW_HEIGHT_EM}em`;
  return html("figure", {}, html("div", { class: "flame-window" }, area), readout);
}

export function profileSection({ note, functions, frames }) {
  return [
    html("h3", {}, "Where the time went"),
    note && html("p", {}, html("bdi", {}, note)),
    functionList(functions),
    frames.length > 0 && graph(frames),
  ];
}
