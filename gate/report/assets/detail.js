// An opened case: why it has its status, its charts, its profile and its shifts.
import { chooseInCase, chosen } from "./address.js";
import { chart } from "./chart.js";
import { scopeOf } from "./data.js";
import { codeLink, html, joined, press, switchButtons } from "./dom.js";
import { profileSection } from "./flame.js";
import { day } from "./format.js";
import { relativeSeries, valueSeries } from "./series.js";

const RANGES = [30, 100, 500];
// A range is offered if it would leave out a good part of the runs.
const WORTH_NARROWING = 1.2;
// A candidate is judged by the recent runs, so those are shown first.
const CANDIDATE_RANGE = 100;

function explanation({ sentences = [] }) {
  const isolated = sentences.map((sentence) => html("bdi", {}, sentence));
  return html("p", {}, joined(isolated, " "));
}

function shiftList(item) {
  const entry = ({ words, tone, levels, toRow, link, range, remark }) =>
    html(
      "li",
      {},
      html("b", { class: tone }, words),
      html("span", {}, levels),
      html("span", { class: "quiet" }, day(scopeOf(item).times[toRow]) ?? `run ${toRow + 1}`),
      html("span", {}, codeLink(link, range), remark && html("span", { class: "quiet" }, ` ${remark}`)),
    );
  if (!item.shifts) return null;
  return [html("h3", {}, "Shifts in the history"), html("ul", { class: "shifts" }, item.shifts.map(entry).reverse())];
}

/** The table row that goes under an opened case, and `draw()`, which updates it for the width and the address. */
export function detail(item) {
  const series = valueSeries(item);
  const charts = [series, item.relative && relativeSeries(item)]
    .filter((each) => each?.points.length || each?.attempts.length)
    .map((each) => chart(item, each));
  const length = series.points.length && series.points.at(-1).row - series.points[0].row + 1;
  const ranges = RANGES.filter((range) => range * WORTH_NARROWING < length);
  const choices = [...ranges.map((range) => [range, `Last ${range}`]), ["all", "All"]];
  const buttons = switchButtons(choices, (runs) => chooseInCase(item, { runs }));
  const zoom = html("div", { class: "switch", role: "group", "aria-label": "Runs to show" }, buttons);
  const profile = item.profile && profileSection(item);
  const cell = html(
    "td",
    { colspan: 7 },
    html("div", { class: "lead" }, explanation(item), ranges.length > 0 && zoom),
    charts.map(({ figure }) => figure),
    profile?.elements,
    shiftList(item),
  );

  let drawn = null;
  function draw() {
    const wanted = Number(chosen("runs") ?? (item.candidate && CANDIDATE_RANGE));
    const runs = ranges.includes(wanted) ? wanted : "all";
    profile?.draw();
    const now = JSON.stringify([runs, cell.clientWidth, chosen("search")]);
    if (!cell.clientWidth) return;
    press(zoom, runs);
    for (const each of charts) {
      if (now !== drawn) each.draw(runs === "all" ? Infinity : runs);
      each.markChosenRun();
    }
    drawn = now;
  }
  return { element: html("tr", { class: "detail" }, cell), draw };
}
