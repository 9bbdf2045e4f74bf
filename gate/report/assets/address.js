// All that the reader has chosen lives in the address, so that Back, Forward, a reload and a link show the same page.
import { report, scopeOf } from "./data.js";

export const CASE_KEYS = ["case", "metric", "suite", "machine"];
export const NO_CASE = { case: null, metric: null, suite: null, machine: null, runs: null };

const choices = () => new URLSearchParams(location.hash.slice(1));
export const chosen = (key) => choices().get(key);

function written(parameters, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value == null) parameters.delete(key);
    else parameters.set(key, value);
  }
  return `#${parameters}`;
}

/** Changes some choices; null removes one. With `replace`, Back skips the present page. */
export function go(changes, { replace = false } = {}) {
  const address = written(choices(), changes);
  if (address === (location.hash || "#")) return;
  if (replace) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  dispatchEvent(new Event("choice"));
}

/** Wraps `draw` so that it runs only if one of these choices has changed. What is not drawn anew keeps its focus. */
export function whenChanged(keys, draw) {
  let drawn = null;
  return () => {
    const now = JSON.stringify(keys.map(chosen));
    if (now !== drawn) draw();
    drawn = now;
  };
}

/** Names, not positions, so that a link still works when the page has been written again. */
export function caseChoices(item) {
  const { suite, machine } = scopeOf(item);
  return { ...NO_CASE, case: item.name, metric: item.metric, suite, machine };
}

export const addressOf = (item) => written(new URLSearchParams(), caseChoices(item));

/** The case that the address names. One that leaves out the suite or the machine gets the worst that fits. */
export function chosenCase() {
  const [name, metric] = [chosen("case"), chosen("metric")];
  const named = report.cases.filter((item) => item.name === name && (item.metric ?? null) === metric);
  const fits = (item, key) => scopeOf(item)[key] === chosen(key);
  const fitsLoosely = (item, key) => fits(item, key) || chosen(key) == null;
  return (
    named.find((item) => fits(item, "suite") && fits(item, "machine")) ??
    named.find((item) => fitsLoosely(item, "suite") && fitsLoosely(item, "machine"))
  );
}
