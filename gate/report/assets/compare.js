// Any two runs side by side, for the whole suite.
import { chosen, go, whenChanged } from "./address.js";
import { linkToCase } from "./cases.js";
import { endsOf, rowOfCommit } from "./commits.js";
import { report, runAt, scopeName, scopeOf } from "./data.js";
import { endOfDate } from "./dates.js";
import { bold, byId, commitLink, dotted, fill, html, shortCommit } from "./dom.js";
import { FILTER_KEYS, filteredCases } from "./filters.js";
import { amount, day, moment, plural } from "./format.js";
import { changeWords, NO_CHANGE } from "./wording.js";

const SIDES = ["from", "to"];
// More suggestions than this make the browser's list slow, and nobody scrolls that far.
const SUGGESTED_RUNS = 200;

/** What the reader chose for a side. By default, the latest run is compared with the last tag before it. */
function sideName(side) {
  if (chosen(side)) return chosen(side);
  if (side === "to") return "latest";
  const older = ({ commit }) => report.scopes.every((scope) => scope.commits.at(-1) !== commit);
  return report.tags.findLast(older)?.name ?? "first";
}

/** The time that a name stands for: when any scope measured that commit, or the end of that date. */
function timeOf(scope, name) {
  const times = report.scopes.map((each) => each.times[rowOfCommit(each, name)]);
  return times.find((time) => time != null) ?? endOfDate(name, scope.times.findLast(Boolean)) ?? NaN;
}

/** The row of "first", "latest" or "run 12"; -1 for any other name, or if the scope has no such run. */
function numberedRow({ commits }, name) {
  if (/^(the )?first( run)?$/i.test(name)) return 0;
  if (/^(the )?(latest|last)( run)?$/i.test(name)) return commits.length - 1;
  const position = Number(/^run\s*(\d+)$/i.exec(name)?.[1]);
  return position <= commits.length ? position - 1 : -1;
}

/** The row of the run that the reader named; -1 if the scope has none. */
function rowOf(scope, text) {
  // The page prints a run as "commit · date", and the commit is enough.
  const name = text.split("·")[0].trim();
  const end = timeOf(scope, name);
  const lastBefore = scope.times.findLastIndex((time) => time != null && time <= end);
  return [rowOfCommit(scope, name), numberedRow(scope, name), lastBefore].find((row) => row >= 0) ?? -1;
}

/** A case's two values, and the ratio of their costs where it has both. */
function pairOf(item, rows) {
  const values = item.values.split(",");
  const [before, after] = rows.map((row) => (values[row] ? Number(values[row]) : null));
  if (before == null || after == null) return { item, before, after, ratio: null };
  const [old, now] = item.better === "higher" ? [after, before] : [before, after];
  return { item, before, after, ratio: old === now ? 1 : now / old };
}

function pairRow({ item, before, after, ratio }, runs) {
  const value = (each) => html("td", { class: "value" }, each == null ? "–" : amount(each, item.unit));
  const lacking = runs[before == null ? 0 : 1];
  const notMeasured = `not measured in ${shortCommit(lacking.commit) ?? `run ${lacking.row + 1}`}`;
  return html(
    "tr",
    { class: "pair" },
    html("th", { scope: "row" }, linkToCase(item)),
    value(before),
    value(after),
    ratio == null ? html("td", { class: "change quiet" }, notMeasured) : ratioCell(item, ratio),
  );
}

function ratioCell(item, ratio) {
  const words = changeWords(ratio - 1, item);
  const judged = item.better != null && words !== NO_CHANGE;
  const standsOut = judged && Math.max(ratio, 1 / ratio) > item.noiseRatio;
  const direction = ratio > 1 ? "bad" : "good";
  const remark = judged && !standsOut && html("small", {}, "may be noise");
  return html("td", { class: `change ${standsOut ? direction : "quiet"}` }, words, remark);
}

function geometricMean(pairs) {
  const counted = pairs.filter(({ item, ratio }) => item.better && !item.metric && ratio > 0 && ratio < Infinity);
  if (!counted.length) return null;
  const logs = counted.reduce((sum, { ratio }) => sum + Math.log(ratio), 0);
  const timed = counted.every(({ item }) => item.measures !== "amount");
  const kind = { better: "lower", measures: timed ? "time" : "amount" };
  const words = changeWords(Math.expm1(logs / counted.length), kind);
  return html("p", { class: "mean" }, `Geometric mean of ${plural(counted.length, "case")}: `, bold(words));
}

function pairTable(pairs, names, runs) {
  const headings = ["Case", ...names.map(shortCommit), "Change"].map((text) => html("th", { scope: "col" }, text));
  const rows = pairs.map((pair) => pairRow(pair, runs));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows));
}

function noRunFits(name) {
  const advice = Number.isNaN(endOfDate(name, Date.now() / 1000))
    ? "There is no such date."
    : "Give a tag, a measured commit, or a date that is not before the first run.";
  return html("p", { class: "bad" }, `No run fits “${name}”. ${advice}`);
}

function comparison(scope, items, names) {
  const title = scopeName(scope) && html("h3", {}, scopeName(scope));
  const rows = names.map((name) => rowOf(scope, name));
  if (rows.includes(-1)) return html("article", {}, title, noRunFits(names[rows.indexOf(-1)]));
  const runs = rows.map((row) => runAt(scope, row));
  const [from, to] = runs.map((run) => dotted(commitLink(run), moment(run)));
  const pairs = items
    .map((item) => pairOf(item, rows))
    .filter(({ before, after }) => before != null || after != null)
    .sort((a, b) => (b.ratio ?? -1) - (a.ratio ?? -1));
  const sides = html("p", { class: "runs" }, from, " → ", to);
  return html("article", {}, title, geometricMean(pairs), sides, pairTable(pairs, names, runs));
}

export const drawComparison = whenChanged([...FILTER_KEYS, ...SIDES], () => {
  for (const side of SIDES) Object.assign(byId(side), { value: chosen(side) ?? "", placeholder: sideName(side) });
  const items = filteredCases();
  const articles = report.scopes
    .map((scope) => [scope, items.filter((item) => scopeOf(item) === scope)])
    .filter(([scope, own]) => scope.commits.length && own.length)
    .map(([scope, own]) => comparison(scope, own, SIDES.map(sideName)));
  fill(byId("comparisons"), articles.length ? articles : html("p", { class: "more" }, "No case matches."));
});

function suggestions() {
  const runs = report.scopes.flatMap((scope) => scope.commits.map((_, row) => runAt(scope, row)));
  const newestFirst = runs.filter(({ commit }) => commit).sort((a, b) => b.time - a.time);
  const days = new Map(newestFirst.map(({ commit, time }) => [shortCommit(commit), day(time)]));
  const names = ["latest", "first", ...report.tags.map(({ name }) => name).reverse()];
  return [
    names.map((value) => html("option", { value })),
    [...days].slice(0, SUGGESTED_RUNS).map(([value, label]) => html("option", { value, label })),
  ];
}

/** A range in either field sets both sides. */
function chooseSide(side, text) {
  const ends = endsOf(text);
  go(ends.length === 2 ? { from: ends[0], to: ends[1] } : { [side]: ends[0] || null });
}

export function setUpComparison() {
  fill(byId("suggestions"), suggestions());
  for (const side of SIDES) {
    byId(side).addEventListener("change", ({ target }) => chooseSide(side, target.value));
  }
  byId("swap").addEventListener("click", () => go({ from: sideName("to"), to: sideName("from") }));
}
