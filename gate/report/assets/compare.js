// Any two runs side by side, for the whole suite.
import { addressOf, chosen, go, whenChanged } from "./address.js";
import { report, rowOfCommit, runAt, scopeName, scopeOf } from "./data.js";
import { bold, byId, caseName, commitLink, dotted, fill, html, shortCommit } from "./dom.js";
import { FILTER_KEYS, filteredCases } from "./filters.js";
import { amount, day, moment, plural } from "./format.js";
import { changeWords } from "./wording.js";

const SIDES = ["from", "to"];
const SECONDS_IN_A_DAY = 86400;
// More suggestions than this make the browser's list slow, and nobody scrolls that far.
const SUGGESTED_RUNS = 200;

/** The last tag that is older than the latest run, against the latest run. */
function sideName(side) {
  if (chosen(side)) return chosen(side);
  if (side === "to") return "latest";
  const older = ({ commit }) => report.scopes.every((scope) => scope.commits.at(-1) !== commit);
  return report.tags.findLast(older)?.name ?? "first";
}

/** The moment that a name stands for: the end of a day, or the time at which any scope measured that commit. */
function timeOf(name) {
  if (/^\d{4}-\d\d-\d\d$/.test(name)) return Date.parse(name) / 1000 + SECONDS_IN_A_DAY - 1;
  const times = report.scopes.map((scope) => scope.times[rowOfCommit(scope, name)]);
  return times.find((time) => time != null) ?? NaN;
}

/** The row of the run that a name stands for; -1 if the scope has none. */
function rowOf(scope, name) {
  const atCommit = rowOfCommit(scope, name);
  if (atCommit >= 0) return atCommit;
  const runs = scope.commits.length;
  const numbered = new Map([
    ["first", 1],
    ["latest", runs],
  ]);
  const position = numbered.get(name) ?? Number(/^run (\d+)$/.exec(name)?.[1]);
  if (position <= runs) return position - 1;
  const end = timeOf(name);
  return scope.times.findLastIndex((time) => time != null && time <= end);
}

/** A case's two values, and the ratio of their costs where it has both. */
function pairOf(item, rows) {
  const values = item.values.split(",");
  const [before, after] = rows.map((row) => (values[row] ? Number(values[row]) : null));
  if (before == null || after == null) return { item, before, after, ratio: null };
  const [old, now] = item.better === "higher" ? [after, before] : [before, after];
  return { item, before, after, ratio: old === now ? 1 : now / old };
}

function pairRow({ item, before, after, ratio }) {
  const value = (each) => html("td", { class: "value" }, each == null ? "–" : amount(each, item.unit));
  const link = html("a", { href: addressOf(item) }, caseName(item));
  return html(
    "tr",
    { class: "pair" },
    html("th", { scope: "row" }, link),
    value(before),
    value(after),
    ratio == null ? html("td", { class: "change quiet" }, before == null ? "added" : "gone") : ratioCell(item, ratio),
  );
}

function ratioCell(item, ratio) {
  const standsOut = item.better && Math.max(ratio, 1 / ratio) > item.noiseRatio;
  const direction = ratio > 1 ? "bad" : "good";
  const remark = item.better && !standsOut && ratio !== 1 && html("small", {}, "may be noise");
  return html("td", { class: `change ${standsOut ? direction : "quiet"}` }, changeWords(ratio - 1, item), remark);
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

function pairTable(pairs, names) {
  const headings = ["Case", ...names.map(shortCommit), "Change"].map((text) => html("th", { scope: "col" }, text));
  return html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, pairs.map(pairRow)));
}

function comparison(scope, items, names) {
  const title = scopeName(scope) && html("h3", {}, scopeName(scope));
  const rows = names.map((name) => rowOf(scope, name));
  if (rows.includes(-1)) {
    const advice = "Give a tag, a measured commit, or a date like 2026-01-31 that is not before the first run.";
    return html(
      "article",
      {},
      title,
      html("p", { class: "bad" }, `No run fits “${names[rows.indexOf(-1)]}”. ${advice}`),
    );
  }
  const [from, to] = rows.map((row) => runAt(scope, row)).map((run) => dotted(commitLink(run), moment(run)));
  const pairs = items
    .map((item) => pairOf(item, rows))
    .filter(({ before, after }) => before != null || after != null)
    .sort((a, b) => (b.ratio ?? -1) - (a.ratio ?? -1));
  const runs = html("p", { class: "runs" }, from, " → ", to);
  return html("article", {}, title, geometricMean(pairs), runs, pairTable(pairs, names));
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

export function setUpComparison() {
  fill(byId("suggestions"), suggestions());
  for (const side of SIDES) {
    byId(side).addEventListener("change", ({ target }) => go({ [side]: target.value.trim() || null }));
  }
  byId("swap").addEventListener("click", () => go({ from: sideName("to"), to: sideName("from") }));
}
