// What Python worked out. gate/report/content.py describes it.
export const report = JSON.parse(document.getElementById("data").textContent);

export const scopeOf = (item) => report.scopes[item.scope];
export const caseLabel = (item) => (item.metric ? `${item.name} [${item.metric}]` : item.name);

/** Whether the page has more than one suite, or machine. */
export const varies = (key) => new Set(report.scopes.map((scope) => scope[key])).size > 1;
const VARYING = ["suite", "machine"].filter(varies);

/** As much of a scope's name as tells it from the others. */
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

/** The row of the last run at a tag, or at a commit that begins with `text`; -1 if the scope has none. */
export function rowOfCommit(scope, text) {
  const tag = report.tags.find(({ name }) => name === text);
  if (tag) return scope.commits.lastIndexOf(tag.commit);
  const SHORTEST_PREFIX = 4;
  if (text.length < SHORTEST_PREFIX) return -1;
  return scope.commits.findLastIndex((commit) => commit?.toLowerCase().startsWith(text.toLowerCase()));
}
