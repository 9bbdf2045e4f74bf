// All that the reader has chosen lives in the address, so that Back, Forward, a reload and a link show the same page.
import { report, scopeOf } from "./data.js";

/** Removes the open case, and all that was chosen inside it. */
export const NO_CASE = { case: null, metric: null, suite: null, machine: null, runs: null, run: null, zoom: null };

const choices = () => new URLSearchParams(location.hash.slice(1));
export const chosen = (key) => choices().get(key);

/** A choice of how many items a list shows. It is never fewer than `least`. */
export const chosenLength = (key, least) => Math.max(Number.parseInt(chosen(key), 10) || 0, least);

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

/** Wraps `draw` so that it runs only if one of these choices has changed. */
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

/** Makes a choice inside an open case. The case may have opened by itself, so the address must name it as well. */
export function chooseInCase(item, changes, options) {
  go(chosenCase() === item ? changes : { ...caseChoices(item), ...changes }, options);
}

export const addressOf = (item) => written(new URLSearchParams(), caseChoices(item));

/** The case that the address names. If it names no suite or machine, this is the worst case of that name. */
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
