// The search and the choice of suite and machine, which narrow everything on the page.
import { chosen, go, NO_CASE } from "./address.js";
import { namesCandidate, rowsAt } from "./commits.js";
import { caseLabel, report, scopeOf, varies } from "./data.js";
import { build, byId, html } from "./dom.js";

export const FILTER_KEYS = ["search", "in", "on"];
// "suite" and "machine" in the address belong to the open case.
const SCOPE_FILTERS = { suite: "in", machine: "on" };
const EVERY = "*";
// A new filter closes the open case, and starts each list from its beginning.
const FRESH_LISTS = { ...NO_CASE, rows: null, changes: null };

/** The words of the search. A range with spaces in it, such as `a → b`, is one word. */
export function searchWords() {
  const search = (chosen("search") ?? "").trim();
  const isOneWord = namesCandidate(search) || report.scopes.some((scope) => rowsAt(scope, search));
  return isOneWord ? [search] : search.split(/\s+/).filter(Boolean);
}

export function scopeFits(scope) {
  return Object.entries(SCOPE_FILTERS).every(([key, filter]) => [null, scope[key] ?? ""].includes(chosen(filter)));
}

function isNamedBy(item, word) {
  const { suite, machine } = scopeOf(item);
  return [caseLabel(item), suite, machine].some((name) => name?.toLowerCase().includes(word.toLowerCase()));
}

/** Returns a test of whether a case's change touches the commit that `word` names, or lies in that range. */
function happenedAt(word) {
  const rows = report.scopes.map((scope) => rowsAt(scope, word));
  return ({ case: position, fromRow, toRow }) => {
    const found = rows[report.cases[position].scope];
    if (!found) return false;
    // A change that ends where a range begins is not in that range.
    return found.isRange ? toRow > found.first && fromRow < found.last : toRow >= found.first && fromRow <= found.last;
  };
}

/** The cases that moved at a commit or in a range. If none did, the cases that were measured there. */
function casesAtCommit(word) {
  const moved = report.changes.flatMap((change) => change.cases).filter(happenedAt(word));
  const measured = report.scopes.map((scope) => rowsAt(scope, word));
  const stored = moved.length
    ? moved.map((each) => report.cases[each.case])
    : report.cases.filter((item) => measured[item.scope]);
  return new Set([...stored, ...(namesCandidate(word) ? report.cases.filter((item) => item.candidate) : [])]);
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
    // A name's value has a prefix, so that a suite called "*" is not taken for all suites.
    const options = names.map((name) => html("option", { value: `=${name}` }, name || `No ${key} named`));
    const change = ({ target: { value } }) => go({ ...FRESH_LISTS, [filter]: value === EVERY ? null : value.slice(1) });
    build(byId(key), { change }, html("option", { value: EVERY }, `All ${key}s`), options).hidden = !varies(key);
  }
  byId("search").addEventListener("input", ({ target }) => {
    // Back undoes a whole search, not one letter of it.
    const refining = chosen("search") != null && chosen("case") == null;
    go({ ...FRESH_LISTS, search: target.value || null }, { replace: refining });
  });
}

export function drawFilters() {
  const search = chosen("search") ?? "";
  if (byId("search").value !== search) byId("search").value = search;
  for (const [key, filter] of Object.entries(SCOPE_FILTERS)) {
    byId(key).value = chosen(filter) == null ? EVERY : `=${chosen(filter)}`;
  }
}
