// Draws a series as SVG, one function to a layer. Each kind of mark has a shape of its own as well as a colour.
import { html, svg } from "./dom.js";
import { amount, number } from "./format.js";
import { clamp, runTicks, valueAxis } from "./scale.js";

export const LETTER_WIDTH = 6.6;
const LANE_WIDTH = 68;

export const xy = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;
export const diamond = (x, y, r = 6) =>
  svg("path", { class: "attempt", d: `M${xy(x, y - r)}l${r} ${r}-${r} ${r}-${r}-${r}z` });
const label = (x, y, anchor, text) => svg("text", { class: "label", x, y, "text-anchor": anchor }, text);

/** The positions in a chart of this width that shows the rows from `first` to `last`. */
export function frameOf(series, first, last, width) {
  const [top, bottom] = [24, series.height - 24];
  const axis = valueAxis(series, top, bottom);
  const left = 12 + LETTER_WIDTH * Math.max(...axis.ticks.map((tick) => number(tick, 6).length), 1);
  const right = width - (series.attempts.length ? LANE_WIDTH + 4 : 0);
  const x = (row) =>
    last > first ? left + 6 + ((row - first) / (last - first)) * (right - left - 14) : (left + right) / 2;
  const attemptX = (index) =>
    width - LANE_WIDTH + 16 + ((index + 1) / (series.attempts.length + 1)) * (LANE_WIDTH - 18);
  return { ...axis, first, last, width, top, bottom, left, right, x, attemptX };
}

function axesLayer({ ticks, x, y, left, right, top, bottom, first, last }, times) {
  const anchor = (row) => {
    if (first < last && row === first) return "start";
    return first < last && row === last ? "end" : "middle";
  };
  return [
    ticks.map((tick) =>
      svg(
        "g",
        { class: "tick" },
        svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, number(tick, 6)),
      ),
    ),
    last < first
      ? svg("text", { x: (left + right) / 2, y: (top + bottom) / 2 - 8, "text-anchor": "middle" }, "No history yet")
      : runTicks(times, first, last, clamp(Math.floor((right - left) / 110), 2, 7)).map(({ row, text }) =>
          svg("text", { x: x(row), y: bottom + 17, "text-anchor": anchor(row) }, text),
        ),
  ];
}

/** Each step begins half a run early, so that a run lies in the middle of the band that it was compared with. */
function bandLayer({ x, y, left, right, first, last }, band) {
  const edge = (row) => (row > first && row <= last ? x(row - 0.5) : null);
  const steps = band.map(({ row, low, high }, index) => ({
    from: edge(row) ?? left,
    to: edge(band[index + 1]?.row) ?? right,
    low,
    high,
  }));
  const upper = steps.flatMap(({ from, to, high }) => [xy(from, y(high)), xy(to, y(high))]);
  const lower = steps.flatMap(({ from, to, low }) => [xy(from, y(low)), xy(to, y(low))]).reverse();
  return band.length > 0 && svg("path", { class: "band", d: `M${[...upper, ...lower].join("L")}z` });
}

/** A solid line between neighbouring runs, a dotted one across a gap, and an arrowhead for a value off the scale. */
function runsLayer({ x, y, beyond, left, right, first, last }, points) {
  const roomy = (right - left) / (last - first + 1) > 9;
  const paths = { line: "", bridge: "" };
  const marks = points.map(({ row, value }, index) => {
    const [before, after, here] = [points[index - 1], points[index + 1], xy(x(row), y(value))];
    const continues = before?.row === row - 1;
    paths.line += (continues ? "L" : "M") + here;
    if (before && !continues) paths.bridge += `M${xy(x(before.row), y(before.value))}L${here}`;
    if (beyond(value)) return svg("path", { class: "outlier", d: `M${here}m-4 0h8l-4 ${-6 * beyond(value)}z` });
    const alone = !continues && after?.row !== row + 1;
    return (
      (roomy || alone || !after) && svg("circle", { class: "dot", cx: x(row), cy: y(value), r: after ? 2.2 : 3.2 })
    );
  });
  return [
    Object.entries(paths)
      .map(([kind, d]) => d && svg("path", { class: kind, d }))
      .filter(Boolean),
    marks,
  ];
}

function limitsLayer({ y, beyond, left, width }, { limits, unit }) {
  return limits.map(({ key, limit }) => {
    const text = `${key === "max" ? "max" : "min"} ${amount(limit, unit, 12)}`;
    const side = beyond(limit);
    const offScale = ` ${side > 0 ? "↑" : "↓"} off the scale`;
    return svg(
      "g",
      { class: "limit bad" },
      !side && svg("line", { x1: left, x2: width, y1: y(limit), y2: y(limit) }),
      label(left + 4, y(limit) + (side > 0 ? 11 : -5), "start", side ? text + offScale : text),
    );
  });
}

/** The largest shifts get their labels first; one that finds no room is still in the list under the chart. */
function shiftsLayer({ x, top, bottom, left, right }, shifts) {
  const taken = [];
  return shifts
    .toSorted((a, b) => b.size - a.size)
    .map(({ fromRow, toRow, words, tone, link }) => {
      const at = Math.max((x(fromRow) + x(toRow)) / 2, left);
      const half = (words.length * LETTER_WIDTH) / 2 + 3;
      const centre = [at, at + half - 4, at - half + 4]
        .map((place) => clamp(place, left + half, right - half))
        .find((place) => taken.every(([from, to]) => place + half < from || place - half > to));
      if (centre) taken.push([centre - half, centre + half]);
      const text = centre && label(centre, top - 9, "middle", words);
      return svg(
        "g",
        { class: `shift ${tone}` },
        svg("line", { x1: at, x2: at, y1: top - 4, y2: bottom }),
        text && link ? svg("a", { href: link, tabindex: -1 }, text) : text,
      );
    });
}

function restartsLayer({ x, top, bottom, first, last }, restarts) {
  return restarts
    .filter((row) => row > first && row <= last)
    .map((row) => svg("line", { class: "restart", x1: x(row - 0.5), x2: x(row - 0.5), y1: top, y2: bottom }));
}

function driftLayer({ x, bottom, first, last }, drift) {
  if (!drift || last <= first) return null;
  const from = x(clamp(drift.row, first, last));
  return svg(
    "g",
    { class: "drift-span warn" },
    svg("path", { d: `M${xy(from, bottom - 8)}v5H${x(last)}v-5` }),
    label(x(last) - 4, bottom - 9, "end", drift.words),
  );
}

function intervalMark(x, oneEnd, otherEnd) {
  return svg("path", { class: "interval", d: `M${xy(x - 12, oneEnd)}h24m-12 0V${otherEnd.toFixed(1)}m-12 0h24` });
}

/** The candidate's own lane: its attempts, its interval, and a bracket from its baseline to where it blocks. */
function candidateLayer({ y, attemptX, width, top, bottom, beyond }, { attempts, baseline, blocking, interval }) {
  if (!attempts.length) return null;
  const start = width - LANE_WIDTH;
  const cap = blocking != null && !beyond(blocking) ? "m-4 0h8" : "";
  return svg(
    "g",
    { class: "candidate" },
    svg("rect", { class: "lane", x: start, y: top - 4, width: LANE_WIDTH, height: bottom - top + 4, rx: 6 }),
    label(start + LANE_WIDTH / 2, bottom + 17, "middle", "Candidate"),
    baseline != null &&
      svg("line", { class: "baseline", x1: start + 3, x2: width - 3, y1: y(baseline), y2: y(baseline) }),
    blocking != null && svg("path", { class: "tolerance", d: `M${xy(start + 10, y(baseline))}V${y(blocking)}${cap}` }),
    interval && intervalMark(width - LANE_WIDTH / 2 + 7, ...interval.map(y)),
    attempts.map((value, index) => diamond(attemptX(index), y(value))),
  );
}

export function plot(series, frame, times) {
  return svg(
    "svg",
    { height: series.height, "aria-hidden": true },
    axesLayer(frame, times),
    bandLayer(frame, series.band),
    shiftsLayer(frame, series.shifts),
    restartsLayer(frame, series.restarts),
    runsLayer(frame, series.points),
    limitsLayer(frame, series),
    driftLayer(frame, series.drift),
    candidateLayer(frame, series),
  );
}

/** Names the marks that this series has. */
export function legend(series) {
  const across = (kind) => svg("line", { class: kind, x1: 0, x2: 20, y1: 7, y2: 7 });
  const entries = [
    [series.points.length, "Recorded runs", across("line")],
    [series.band.length, "Expected range", svg("rect", { class: "band", width: 20, height: 14, rx: 3 })],
    [series.shifts.length, "Shift", svg("line", { class: "shift", x1: 10, x2: 10, y1: 0, y2: 14 })],
    [series.restarts.length, "Restart", svg("line", { class: "restart", x1: 10, x2: 10, y1: 0, y2: 14 })],
    [series.limits.length, "Limit", across("limit bad")],
    [series.attempts.length, series.attempts.length > 1 ? "Candidate’s attempts" : "Candidate", diamond(10, 7)],
    [series.interval, "95% interval", svg("path", { class: "interval", d: "M4 1h12m-6 0v12m-6 0h12" })],
    [series.baseline != null, series.baselineName, across("baseline")],
    [series.blocking != null, "Largest change that passes", svg("path", { class: "tolerance", d: "M10 14V1m-4 0h8" })],
  ];
  const entry = ([, name, mark]) => html("li", {}, svg("svg", { "aria-hidden": true }, mark), name);
  return html("ul", { class: "legend", "aria-label": "Legend" }, entries.filter(([drawn]) => drawn).map(entry));
}
