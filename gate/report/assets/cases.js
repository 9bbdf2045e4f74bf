// The table of cases: which are listed, in what order, and which one is open.
import { addressOf, caseChoices, chosen, chosenCase, chosenLength, go, NO_CASE, whenChanged } from "./address.js";
import { candidateCommits } from "./candidate.js";
import { caseLabel, report } from "./data.js";
import { detail } from "./detail.js";
import { build, byId, caseName, fill, html, isPlainClick, press, switchButtons } from "./dom.js";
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

const table = { items: [], rows: new Map(), extra: null, open: null };
const headings = () => document.querySelectorAll("[data-sort]");
const chosenGroup = () => (GROUPS.has(chosen("show")) ? chosen("show") : "all");
const chosenSort = () => (SORTS.includes(chosen("sort")) ? chosen("sort") : "status");
const chosenRows = () => chosenLength("rows", PAGE_ROWS);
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

/** The candidate's cases, and then the others. */
const candidateFirst = (items) => [items.filter((item) => item.candidate), items.filter((item) => !item.candidate)];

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

/** The open case, if it needs a row of its own because the filters or the length of the list leave it out. */
function extraCase() {
  const wanted = wantedCase();
  return table.items.slice(0, chosenRows()).includes(wanted) ? undefined : wanted;
}

/** The rows. In a candidate's report, its cases and those of the history each stand under a title. */
function titledRows(items) {
  const titles = [
    candidateCommits(),
    "History only: the last recorded run of cases that the candidate does not include",
  ];
  return candidateFirst(items).map((part, index) => [
    Boolean(report.candidate && part.length) &&
      html("tr", { class: "part" }, html("th", { colspan: 7, scope: "colgroup" }, titles[index])),
    part.map((item) => table.rows.get(item)),
  ]);
}

function drawRows() {
  table.extra = extraCase();
  const shown = [table.extra, ...table.items.slice(0, chosenRows())].filter(Boolean);
  table.rows = new Map(shown.map((item) => [item, build(caseRow(item), { click: (event) => toggle(item, event) })]));
  fill(byId("rows"), titledRows(shown));
  const total = plural(table.items.length, "case");
  const count = shown.length < table.items.length ? `${shown.length} of ${total}` : total;
  fill(byId("count"), shown.length ? count : "No case matches.");
  byId("more").hidden = shown.length >= table.items.length;
}

const LIST_KEYS = [...FILTER_KEYS, "show", "sort", "reverse", "rows"];

const drawList = whenChanged(LIST_KEYS, () => {
  const items = filteredCases();
  drawGroups(items);
  drawHeadings();
  table.items = candidateFirst(sorted(items.filter(GROUPS.get(chosenGroup()).has))).flat();
  drawRows();
});

function drawOpenCase() {
  const item = wantedCase();
  if (item !== table.open?.item) {
    table.open?.element.remove();
    table.open = item ? { item, ...detail(item) } : null;
  }
  for (const [each, row] of table.rows) {
    row.classList.toggle("open", each === item);
    row.querySelector("a").ariaExpanded = each === item;
  }
  if (item && !table.open.element.isConnected) table.rows.get(item).after(table.open.element);
  table.open?.draw();
}

export function drawCases() {
  drawList();
  if (table.extra !== extraCase()) drawRows();
  drawOpenCase();
}

/** Scrolls to the open case and gives it the focus. */
function revealOpenCase() {
  const row = table.rows.get(table.open?.item);
  row?.scrollIntoView();
  row?.querySelector("a").focus({ preventScroll: true });
}

/** A link that opens a case from elsewhere on the page, and keeps the reader's other choices. */
export function linkToCase(item) {
  const click = (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    go({ ...caseChoices(item), show: null, view: null });
    revealOpenCase();
  };
  return html("a", { href: addressOf(item), click }, caseName(item));
}

/** The open case, unless the table is hidden. */
export const visibleCase = () => (byId("overview").hidden ? undefined : table.open?.item);

/** Moves the focus to a case that the address has opened, so that the row that was open no longer looks chosen. */
export function followOpenCase() {
  const row = table.rows.get(table.open.item);
  if (chosenCase()) revealOpenCase();
  else if (document.activeElement.closest(".case")) row.querySelector("a").focus({ preventScroll: true });
}

/** The name is set to empty. If it were removed, the most important case would open again by itself. */
const close = () => go({ ...NO_CASE, case: "" });

export function closeOpenCase() {
  if (!table.open) return;
  const hadFocus = table.open.element.contains(document.activeElement);
  close();
  if (hadFocus) document.activeElement.scrollIntoView({ block: "nearest" });
}

export function openOnlyMatch() {
  if (table.items.length !== 1) return;
  go(caseChoices(table.items[0]));
  revealOpenCase();
}

function toggle(item, event) {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  const { top } = table.rows.get(item).getBoundingClientRect();
  if (table.open?.item === item) close();
  else go(caseChoices(item));
  const row = table.rows.get(item);
  if (!row) return;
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
  const firstNew = table.items[chosenRows()];
  go({ rows: 2 * chosenRows() });
  table.rows.get(firstNew)?.querySelector("a").focus();
}

export function setUpCases() {
  const groups = [...GROUPS].filter(([, { has }]) => report.cases.some(has));
  const labels = groups.map(([name, { label }]) => [name, `${label} `, html("span")]);
  const show = (name) => go({ ...NO_CASE, rows: null, show: name === "all" ? null : name });
  fill(byId("groups"), switchButtons(labels, show));
  byId("groups").hidden = groups.length < 2;
  for (const heading of headings()) heading.addEventListener("click", () => sortBy(heading.dataset.sort));
  byId("more").addEventListener("click", showMore);
  addEventListener("resize", () => table.open?.draw());
}
