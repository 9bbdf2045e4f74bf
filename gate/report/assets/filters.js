// The search and the choice of suite and machine, which narrow everything on the page.
import { chosen, go, NO_CASE } from "./address.js";
import { caseLabel, report, rowOfCommit, scopeOf, varies } from "./data.js";
import { build, byId, html } from "./dom.js";

export const FILTER_KEYS = ["search", "in", "on"];
// "suite" and "machine" in the address belong to the open case.
const SCOPE_FILTERS = { suite: "in", machine: "on" };
const EVERY = "*";

export const searchWords = () => (chosen("search") ?? "").split(/\s+/).filter(Boolean);

export function scopeFits(scope) {
  return Object.entries(SCOPE_FILTERS).every(([key, filter]) => [null, scope[key] ?? ""].includes(chosen(filter)));
}

function isNamedBy(item, word) {
  const { suite, machine } = scopeOf(item);
  return [caseLabel(item), suite, machine].some((name) => name?.toLowerCase().includes(word.toLowerCase()));
}

/** A test of whether a case's change began or ended at the commit or tag that `word` names. */
function happenedAt(word) {
  const commits = report.scopes.map((scope) => scope.commits[rowOfCommit(scope, word)]);
  return (moved) => {
    const position = report.cases[moved.case].scope;
    const ends = [moved.fromRow, moved.toRow].map((row) => report.scopes[position].commits[row]);
    return commits[position] != null && ends.includes(commits[position]);
  };
}

/** A commit finds the cases that moved there or, if none did, those of the scopes that measured it. */
function casesAtCommit(word) {
  const moved = report.changes.flatMap((change) => change.cases).filter(happenedAt(word));
  if (moved.length) return new Set(moved.map((each) => report.cases[each.case]));
  const measured = report.scopes.map((scope) => rowOfCommit(scope, word) >= 0);
  return new Set(report.cases.filter((item) => measured[item.scope]));
}

export function filteredCases() {
  const scopes = report.scopes.map(scopeFits);
  let items = report.cases.filter((item) => scopes[item.scope]);
  for (const word of searchWords()) {
    const atCommit = casesAtCommit(word);
    items = items.filter((item) => isNamedBy(item, word) || atCommit.has(item));
  }
  return items;
}

/** The changes that have a case which passes the filters, each with those cases as `shown`. */
export function filteredChanges() {
  const scopes = report.scopes.map(scopeFits);
  const tests = searchWords().map((word) => {
    const atCommit = happenedAt(word);
    return (moved) => isNamedBy(report.cases[moved.case], word) || atCommit(moved);
  });
  const passes = (moved) => scopes[report.cases[moved.case].scope] && tests.every((test) => test(moved));
  return report.changes
    .map((change) => ({ ...change, shown: change.cases.filter(passes) }))
    .filter(({ shown }) => shown.length);
}

export function setUpFilters() {
  for (const [key, filter] of Object.entries(SCOPE_FILTERS)) {
    const names = [...new Set(report.scopes.map((scope) => scope[key] ?? ""))].sort();
    // A name's value has a prefix, so that no name can pass for "every".
    const options = names.map((name) => html("option", { value: `=${name}` }, name || `No ${key} named`));
    const change = ({ target }) => go({ ...NO_CASE, [filter]: target.value === EVERY ? null : target.value.slice(1) });
    build(byId(key), { change }, html("option", { value: EVERY }, `All ${key}s`), options).hidden = !varies(key);
  }
  byId("search").addEventListener("input", ({ target }) => {
    // Back undoes a whole search, not one letter of it.
    const refining = chosen("search") != null && chosen("case") == null;
    go({ ...NO_CASE, search: target.value || null }, { replace: refining });
  });
}

export function drawFilters() {
  const search = chosen("search") ?? "";
  if (byId("search").value !== search) byId("search").value = search;
  for (const [key, filter] of Object.entries(SCOPE_FILTERS)) {
    byId(key).value = chosen(filter) == null ? EVERY : `=${chosen(filter)}`;
  }
}
