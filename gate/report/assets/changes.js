// The list of what changed, newest first.
import { addressOf, caseChoices, go, whenChanged } from "./address.js";
import { revealOpenCase } from "./cases.js";
import { report, scopeName, scopeOf } from "./data.js";
import { byId, caseName, codeLink, dotted, fill, html, isPlainClick } from "./dom.js";
import { FILTER_KEYS, filteredChanges } from "./filters.js";
import { day, plural } from "./format.js";
import { beforeAndAfter } from "./spark.js";

const FIRST_CHANGES = 5;
const FIRST_CASES = 3;

function movedCase(moved) {
  const item = report.cases[moved.case];
  const click = (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    go({ ...caseChoices(item), show: null, view: null });
    revealOpenCase();
  };
  const scope = scopeName(scopeOf(item));
  return html(
    "li",
    { class: "moved" },
    html(
      "span",
      { class: "what" },
      html("a", { href: addressOf(item), click }, caseName(item)),
      scope && html("small", {}, scope),
    ),
    beforeAndAfter(item, moved),
    html("span", { class: "levels" }, moved.levels),
    html("span", { class: `size ${moved.tone}` }, moved.words, moved.remark && html("small", {}, moved.remark)),
  );
}

/** The first few cases, and a button for the rest. */
export function movedCases(cases) {
  const list = html("ul", { class: "moved-cases" }, cases.slice(0, FIRST_CASES).map(movedCase));
  const rest = cases.slice(FIRST_CASES);
  if (!rest.length) return list;
  const click = ({ currentTarget }) => {
    list.append(...rest.map(movedCase));
    list.children[FIRST_CASES].querySelector("a").focus();
    currentTarget.remove();
  };
  return [list, html("button", { type: "button", class: "rest", click }, `and ${plural(rest.length, "more case")}`)];
}

/** When it happened, between which commits, and for how long. */
export function circumstances({ time, range, link, remark }) {
  return dotted(
    ...[day(time), codeLink(link, range), remark].map((part) => part && html("span", { class: "whole" }, part)),
  );
}

function changeEntry(change) {
  const title = html("h3", { class: change.tone }, change.words);
  const heading = html("div", { class: "heading" }, title, html("p", {}, circumstances(change)));
  return html("li", { class: "entry" }, heading, movedCases(change.shown));
}

function drawEntries(changes, length) {
  fill(byId("entries"), changes.slice(0, length).map(changeEntry));
  const older = changes.length - length;
  const click = () => {
    drawEntries(changes, 4 * length);
    byId("entries").children[length].querySelector("a").focus();
  };
  const none = report.changes.length ? "No change matches." : "No shift or drift has landed.";
  fill(
    byId("older"),
    !changes.length && none,
    older > 0 && [plural(older, "older change"), " ", html("button", { type: "button", click }, "Show older")],
  );
}

export const drawChanges = whenChanged(FILTER_KEYS, () => drawEntries(filteredChanges(), FIRST_CHANGES));
