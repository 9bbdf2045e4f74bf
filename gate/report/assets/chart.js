// A chart that responds to pointer, touch and keys. To a screen reader it is a slider over the runs.
import { chooseInCase, chosen } from "./address.js";
import { rowsAt } from "./commits.js";
import { caseLabel, report, runAt, scopeOf } from "./data.js";
import { bold, build, commitLink, fill, html, joined, shortCommit, svg } from "./dom.js";
import { searchWords } from "./filters.js";
import { amount, moment } from "./format.js";
import { frameOf, LETTER_WIDTH, legend, plot } from "./plot.js";
import { clamp } from "./scale.js";

const KEY_STEPS = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

/** The part of a series that lies in its last `runs` runs, with the first and last row to draw. */
function lastRuns(series, runs) {
  const last = series.points.at(-1)?.row ?? -1;
  const points = series.points.filter(({ row }) => row > last - runs);
  const first = points[0]?.row ?? 0;
  const band = series.band.filter(({ row }, index) => row <= last && !(series.band[index + 1]?.row <= first));
  const shifts = series.shifts.filter(({ toRow }) => toRow > first);
  return [{ ...series, points, band, shifts }, first, last];
}

/** Names a run in the address: by its commit, or by its number if the commit is missing or was measured again. */
function runKey({ commits }, row) {
  return commits[row] && commits.lastIndexOf(commits[row]) === row ? shortCommit(commits[row]) : `run ${row + 1}`;
}

/** The places where the cursor can rest: every run, then every attempt of the candidate. */
function stopsOf({ points, attempts }, frame, scope) {
  const attemptName = (index) =>
    attempts.length > 1 ? `candidate, attempt ${index + 1} of ${attempts.length}` : "candidate";
  return [
    ...points.map(({ row, value }) => {
      const run = runAt(scope, row);
      return { ...run, x: frame.x(row), value, when: moment(run), key: runKey(scope, row) };
    }),
    ...attempts.map((value, index) => ({
      x: frame.attemptX(index),
      value,
      commit: report.candidate.commit,
      link: report.candidate.link,
      when: attemptName(index),
      key: `attempt ${index + 1}`,
    })),
  ];
}

function cursorMarks({ x, value, commit, link }, { y, top, bottom, width }) {
  const text = (shortCommit(commit) ?? "").slice(0, 16);
  const half = (text.length * LETTER_WIDTH) / 2 + 7;
  const centre = clamp(x, half, width - half);
  const flag = svg(
    "a",
    { href: link, tabindex: link && -1 },
    svg("rect", { x: centre - half, y: bottom + 4, width: 2 * half, height: 18, rx: 5 }),
    svg("text", { x: centre, y: bottom + 17, "text-anchor": "middle" }, text),
  );
  return [
    svg("line", { x1: x, x2: x, y1: top, y2: bottom + 4 }),
    svg("circle", { cx: x, cy: y(value), r: 4 }),
    text.length > 0 && flag,
  ];
}

/** Returns the figure, `draw(runs)` and `markChosenRun()`. To draw it, the figure must be in the document. */
export function chart(item, whole) {
  const scope = scopeOf(item);
  const [title, readout, cursor] = [html("span"), html("span", { class: "readout" }), svg("g", { class: "cursor" })];
  let frame, stops, at;

  function moveTo(index, { marked = true } = {}) {
    at = clamp(index, 0, stops.length - 1);
    const { value, when } = stops[at];
    fill(readout, joined([bold(amount(value, whole.unit, 6)), commitLink(stops[at]), when], " · "));
    fill(cursor, marked && cursorMarks(stops[at], frame));
    build(area, { "aria-valuemax": stops.length, "aria-valuenow": at + 1, "aria-valuetext": readout.textContent });
  }

  function point({ clientX }) {
    const x = clientX - area.getBoundingClientRect().left;
    const nearest = stops.reduce(
      (best, stop, index) => (Math.abs(stop.x - x) < Math.abs(stops[best].x - x) ? index : best),
      0,
    );
    // If the cursor were drawn again while the mouse button is down, a click on its link would be lost.
    if (nearest !== at || !cursor.firstChild) moveTo(nearest);
  }

  function keydown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") readout.querySelector("a")?.click();
    if (!Object.hasOwn(KEY_STEPS, event.key)) return;
    event.preventDefault();
    moveTo(at + KEY_STEPS[event.key]);
  }

  function draw(runs) {
    const [series, first, last] = lastRuns(whole, runs);
    frame = frameOf(series, first, last, area.clientWidth);
    stops = stopsOf(series, frame, scope);
    fill(title, whole.title, frame.log && ", logarithmic scale");
    fill(area, build(plot(series, frame, scope.times), {}, cursor));
  }

  /** Puts the cursor on the run that the address names, or else on the one that the search names. */
  function markChosenRun() {
    const searchedRows = searchWords().map((word) => rowsAt(scope, word)?.last ?? -1);
    const picked = stops.findIndex(({ key }) => key === chosen("run"));
    const marked = picked >= 0 ? picked : stops.findIndex(({ row }) => searchedRows.includes(row));
    if (marked >= 0) moveTo(marked);
    else moveTo(Infinity, { marked: false });
  }

  // Back skips these steps, since a reader may walk through hundreds of runs.
  const chooseRun = () => chooseInCase(item, { run: stops[at].key }, { replace: true });

  const area = html("div", {
    class: "plot",
    role: "slider",
    tabindex: 0,
    "aria-label": `Runs of ${caseLabel(item)}: ${whole.title}`,
    "aria-valuemin": 1,
    pointermove: point,
    pointerdown: point,
    pointerleave: ({ pointerType }) => pointerType === "mouse" && chosen("run") && markChosenRun(),
    click: ({ target }) => target.closest("a[href]") || chooseRun(),
    focus: () => moveTo(at),
    blur: () => chosen("run") || fill(cursor),
    keydown,
    keyup: ({ key }) => Object.hasOwn(KEY_STEPS, key) && chooseRun(),
  });
  const figure = html("figure", {}, html("figcaption", {}, title, readout), area, legend(whole));
  return { figure, draw, markChosenRun };
}
