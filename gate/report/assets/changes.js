// The list of what changed, newest first.
import { chosen, chosenLength, go, whenChanged } from "./address.js";
import { linkToCase } from "./cases.js";
import { report, scopeName, scopeOf } from "./data.js";
import { byId, codeLink, dotted, fill, html } from "./dom.js";
import { FILTER_KEYS, filteredChanges } from "./filters.js";
import { day, plural } from "./format.js";
import { beforeAndAfter } from "./spark.js";

const FIRST_CHANGES = 5;
const FIRST_CASES = 3;

function movedCase(moved) {
  const item = report.cases[moved.case];
  const scope = scopeName(scopeOf(item));
  return html(
    "li",
    { class: "moved" },
    html("span", { class: "what" }, linkToCase(item), scope && html("small", {}, scope)),
    beforeAndAfter(item, moved),
    html("span", { class: "levels" }, moved.levels),
    html("span", { class: `size ${moved.tone}` }, moved.words, moved.remark && html("small", {}, moved.remark)),
  );
}

const expandedLists = () => chosen("expand")?.split(" ") ?? [];

/** The first few cases, and a button for the rest. `id` names the list in the address. */
function movedCases(cases, id) {
  const shown = expandedLists().includes(id) ? cases : cases.slice(0, FIRST_CASES);
  const list = html("ul", { class: "moved-cases", id: `moved-${id}` }, shown.map(movedCase));
  const rest = cases.length - shown.length;
  const click = () => {
    go({ expand: [...expandedLists(), id].join(" ") });
    byId(list.id).children[FIRST_CASES].querySelector("a").focus();
  };
  return [
    list,
    rest > 0 && html("button", { type: "button", class: "rest", click }, `and ${plural(rest, "more case")}`),
  ];
}

/** When it happened, between which commits, and for how long. */
function circumstances({ time, range, link, remark }) {
  return dotted(
    ...[day(time), codeLink(link, range), remark].map((part) => part && html("span", { class: "whole" }, part)),
  );
}

function changeEntry(change) {
  const title = html("h3", { class: change.tone }, change.words);
  const heading = html("div", { class: "heading" }, title, html("p", {}, circumstances(change)));
  const hidden = change.cases.length - change.shown.length;
  const note =
    hidden > 0 && html("small", {}, `The filters hide ${plural(hidden, "case")} that this heading includes.`);
  return html("li", { class: "entry" }, heading, movedCases(change.shown, change.id), note);
}

export const drawChanges = whenChanged([...FILTER_KEYS, "changes", "expand"], () => {
  const [changes, length] = [filteredChanges(), chosenLength("changes", FIRST_CHANGES)];
  fill(byId("entries"), changes.slice(0, length).map(changeEntry));
  const older = changes.length - length;
  const click = () => {
    go({ changes: 4 * length });
    byId("entries").children[length].querySelector("a").focus();
  };
  const none = report.changes.length ? "No change matches." : "The history has no shift or drift.";
  fill(
    byId("older"),
    !changes.length && none,
    older > 0 && [plural(older, "older change"), " ", html("button", { type: "button", click }, "Show older")],
  );
});

/** The slowdown that the page's heading names. */
export const drawFeatured = whenChanged(["expand"], () => {
  const { featured } = report;
  fill(byId("featured"), featured && [html("p", {}, circumstances(featured)), movedCases(featured.cases, "top")]);
});
