// A case's row in the table.
import { addressOf } from "./address.js";
import { scopeName, scopeOf } from "./data.js";
import { bold, caseName, html, svg } from "./dom.js";
import { number } from "./format.js";
import { intervalBar, trend } from "./spark.js";

// Each status has a shape of its own, for readers who cannot tell the colours apart.
const ICONS = {
  failed: "M2.5 2.5l7 7m0-7l-7 7",
  "over-limit": "M1 8h10M6 11V1.5M3.5 4L6 1.5 8.5 4",
  slower: "M6 1.5L11 10.5H1z",
  suspect: "M3.5 4a2.5 2.5 0 1 1 2.5 2.5v1M6 10.7v.1",
  undecided: "M6 1.5v5.5M6 10.5v.1",
  missing: "M2 4V2h2m4 0h2v2m0 4v2H8m-4 0H2V8",
  drifting: "M1.5 10L10.5 2.5M6.5 2.5h4v4",
  slowed: "M1 9.5h5v-7h5",
  faster: "M2 2.5L5.5 6 2 9.5M7 2.5L10.5 6 7 9.5",
  new: "M6 2v8M2 6h8",
  ok: "M2 6.5l2.8 2.8L10 3",
  unaffected: "M2 4h8M2 8h8",
  shown: "M2 6a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  retired: "M2 6h8",
};

const small = (text, tone) => (text ? html("small", { class: tone }, text) : null);

function statusCell({ status, badge }) {
  const icon = svg("svg", { viewBox: "0 0 12 12", "aria-hidden": true }, svg("path", { d: ICONS[status] }));
  const mark = html("span", { class: `badge ${badge.tone}` }, icon, badge.words);
  return html("td", { class: "status" }, mark, small(badge.remark));
}

function nameCell(item) {
  const link = html("a", { href: addressOf(item), "aria-expanded": false }, caseName(item));
  const missed = (item.missed ?? []).map((text) => small(text, "missed"));
  return html("th", { class: "name", scope: "row" }, link, small(scopeName(scopeOf(item))), missed);
}

const emptyCell = (column) => html("td", { class: `${column} quiet none` }, "–");

function valueCell({ value, unit }) {
  if (value == null) return emptyCell("value");
  return html("td", { class: "value" }, bold(number(value)), " ", html("span", { class: "unit" }, unit));
}

function wordedCell(column, worded) {
  if (!worded) return emptyCell(column);
  const { words, remark, tone, interval } = worded;
  return html("td", { class: `${column} ${tone}` }, words, interval && intervalBar(interval), small(remark));
}

export function caseRow(item) {
  return html(
    "tr",
    { class: "case" },
    statusCell(item),
    nameCell(item),
    html("td", { class: "trend" }, trend(item)),
    valueCell(item),
    ["change", "noise", "drift"].map((column) => wordedCell(column, item[column])),
  );
}
