// The data that Python computed. gate/report/content.py describes it.
export const report = JSON.parse(document.getElementById("data").textContent);

export const scopeOf = (item) => report.scopes[item.scope];
export const caseLabel = (item) => (item.metric ? `${item.name} [${item.metric}]` : item.name);

/** Whether the page has more than one suite, or machine. */
export const varies = (key) => new Set(report.scopes.map((scope) => scope[key])).size > 1;
const VARYING = ["suite", "machine"].filter(varies);

/** The parts of a scope's name that differ between scopes. */
export const scopeName = (scope) =>
  VARYING.map((key) => scope[key])
    .filter(Boolean)
    .join(" · ");

/** The runs that have a value, as {row, value}. */
export function pointsOf(text) {
  return text.split(",").flatMap((value, row) => (value ? [{ row, value: Number(value) }] : []));
}

export const valuesOf = (points) => points.map(({ value }) => value);

/** A stored run. `link` is its commit's page. */
export function runAt(scope, row) {
  return { row, commit: scope.commits[row], time: scope.times[row], link: scope.links[row] };
}
