// The table of cases: which are listed, in what order, and which one is open.
import { CASE_KEYS, caseChoices, chosen, chosenCase, go, NO_CASE, whenChanged } from "./address.js";
import { caseLabel, report } from "./data.js";
import { detail } from "./detail.js";
import { build, byId, fill, html, isPlainClick, press, switchButtons } from "./dom.js";
import { FILTER_KEYS, filteredCases } from "./filters.js";
import { plural } from "./format.js";
import { caseRow } from "./row.js";

// Only so many rows are built at a time, which is what keeps thousands of cases quick.
const PAGE_ROWS = 100;
const GROUPS = new Map([
  ["all", { label: "All", has: () => true }],
  ["look", { label: "Need a look", has: (item) => item.worrying }],
  ["improved", { label: "Improved", has: (item) => item.status === "faster" }],
  ["new", { label: "New", has: (item) => item.status === "new" }],
  ["retired", { label: "Retired", has: (item) => item.status === "retired" }],
]);
const collator = new Intl.Collator("en", { numeric: true });
const SORTS = ["status", "name", "change", "noise", "drift"];

const table = { items: [], length: PAGE_ROWS, rows: new Map(), open: null };
const headings = () => document.querySelectorAll("[data-sort]");
const chosenGroup = () => (GROUPS.has(chosen("show")) ? chosen("show") : "all");
const chosenSort = () => (SORTS.includes(chosen("sort")) ? chosen("sort") : "status");
const isReversed = () => chosen("reverse") != null;

/** The cases come worst first. Those with nothing in the sorted column stay last, in either direction. */
function sorted(items) {
  const sort = chosenSort();
  const directed = (list) => (isReversed() ? list.toReversed() : list);
  if (sort === "status") return directed(items);
  if (sort === "name") return directed(items.toSorted((a, b) => collator.compare(caseLabel(a), caseLabel(b))));
  const largestFirst = items.filter((item) => item[sort]).sort((a, b) => b[sort].size - a[sort].size);
  return [...directed(largestFirst), ...items.filter((item) => !item[sort])];
}

function drawGroups(items) {
  for (const button of byId("groups").children) {
    fill(button.lastChild, items.filter(GROUPS.get(button.value).has).length.toLocaleString("en"));
  }
  press(byId("groups"), chosenGroup());
}

function drawHeadings() {
  const ascending = (chosenSort() === "name") !== isReversed();
  for (const heading of headings()) {
    const direction = ascending ? "ascending" : "descending";
    heading.ariaSort = heading.dataset.sort === chosenSort() ? direction : null;
  }
}

/** The case that the address names or, where the reader has chosen nothing yet, the one that matters most. */
function wantedCase() {
  const untouched = ["case", "show", "sort", "reverse", ...FILTER_KEYS].every((key) => chosen(key) == null);
  return untouched ? report.cases[report.opened] : chosenCase();
}

function drawRows() {
  const shown = table.items.slice(0, table.length);
  const wanted = wantedCase();
  if (wanted && !shown.includes(wanted)) shown.unshift(wanted);
  table.rows = new Map(shown.map((item) => [item, build(caseRow(item), { click: (event) => toggle(item, event) })]));
  fill(byId("rows"), [...table.rows.values()]);
  const total = plural(table.items.length, "case");
  const count = shown.length < table.items.length ? `${shown.length} of ${total}` : total;
  fill(byId("count"), shown.length ? count : "No case matches.");
  byId("more").hidden = shown.length >= table.items.length;
}

const LIST_KEYS = [...FILTER_KEYS, "show", "sort", "reverse"];

const drawList = whenChanged(LIST_KEYS, () => {
  const items = filteredCases();
  drawGroups(items);
  drawHeadings();
  table.items = sorted(items.filter(GROUPS.get(chosenGroup()).has));
  table.length = PAGE_ROWS;
  drawRows();
});

function drawOpenCase() {
  const item = wantedCase();
  if (item && !table.rows.has(item)) drawRows();
  table.open?.element.remove();
  table.open = item ? { item, ...detail(item) } : null;
  for (const [each, row] of table.rows) {
    row.classList.toggle("open", each === item);
    row.querySelector("a").ariaExpanded = each === item;
  }
  table.rows.get(item)?.after(table.open.element);
}

const drawOpenCaseIfChanged = whenChanged([...LIST_KEYS, ...CASE_KEYS], drawOpenCase);

export function drawCases() {
  drawList();
  drawOpenCaseIfChanged();
  table.open?.draw();
}

/** Scrolls to the open case and gives it the focus. */
export function revealOpenCase() {
  const row = table.rows.get(table.open?.item);
  row?.scrollIntoView();
  row?.querySelector("a").focus({ preventScroll: true });
}

/** An empty name, since with none the case that matters most would open again. */
const close = () => go({ ...NO_CASE, case: "" });

export function closeOpenCase() {
  const row = table.rows.get(table.open?.item);
  if (!row) return;
  const hadFocus = table.open.element.contains(document.activeElement);
  close();
  if (hadFocus) row.querySelector("a").focus();
}

export function openOnlyMatch() {
  if (table.items.length !== 1) return;
  go(caseChoices(table.items[0]));
  revealOpenCase();
}

function toggle(item, event) {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  const row = table.rows.get(item);
  const { top } = row.getBoundingClientRect();
  if (table.open?.item === item) close();
  else go(caseChoices(item));
  // Closing a chart further up must not pull this row from under the pointer.
  scrollBy(0, row.getBoundingClientRect().top - top);
  table.open?.element.scrollIntoView({ block: "nearest" });
  row.scrollIntoView({ block: "nearest" });
}

function sortBy(sort) {
  const reverse = sort === chosenSort() && !isReversed();
  go({ ...NO_CASE, sort, reverse: reverse ? "yes" : null });
}

function showMore() {
  const firstNew = table.items[table.length];
  table.length *= 2;
  drawRows();
  drawOpenCase();
  table.open?.draw();
  table.rows.get(firstNew)?.querySelector("a").focus();
}

export function setUpCases() {
  const groups = [...GROUPS].filter(([, { has }]) => report.cases.some(has));
  const labels = groups.map(([name, { label }]) => [name, `${label} `, html("span")]);
  const show = (name) => go({ ...NO_CASE, show: name === "all" ? null : name });
  fill(byId("groups"), switchButtons(labels, show));
  byId("groups").hidden = groups.length < 2;
  for (const heading of headings()) heading.addEventListener("click", () => sortBy(heading.dataset.sort));
  byId("more").addEventListener("click", showMore);
  addEventListener("resize", () => table.open?.draw());
}
