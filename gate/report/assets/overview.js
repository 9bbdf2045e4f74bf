// The page as a whole: its heading, and which cases are listed, in what order, with which one open.
const PAGE_ROWS = 100;
const GROUPS = {
  All: () => true,
  "Need a look": (item) => item.worrying,
  Improved: (item) => item.status === "faster",
  New: (item) => item.status === "new",
  Retired: (item) => item.status === "retired",
};
const largestFirst = (size) => (a, b) => (size(b) ?? -2) - (size(a) ?? -2);
const collator = new Intl.Collator("en", { numeric: true });
const ORDERS = {
  status: () => 0, // The cases come worst first.
  name: (a, b) => collator.compare(caseLabel(a), caseLabel(b)),
  change: largestFirst((item) => listedChange(item) && (listedChange(item).change ?? Number.MAX_VALUE)),
  noise: largestFirst((item) => item.spread),
  drift: largestFirst((item) => item.drift?.total),
};

const view = { group: "All", order: "status", length: PAGE_ROWS, rows: new Map(), open: null };

function headline() {
  const { candidate, cases } = report;
  const count = (test) => cases.filter(test).length;
  if (candidate?.outcome === "broken") return "The candidate’s run is broken";
  if (candidate?.outcome === "regression")
    return `The candidate is blocked by ${plural(
      count((item) => item.blocks),
      "case",
    )}`;
  if (candidate) return "The candidate passes";
  if (!cases.length) return "No runs to show yet";
  const [worrying, live] = [count(GROUPS["Need a look"]), cases.length - count(GROUPS.Retired)];
  if (worrying)
    return `${worrying.toLocaleString("en")} of ${plural(live, "case")} ${worrying === 1 ? "needs" : "need"} a look`;
  return count(GROUPS.New) === live ? "Too few runs to judge yet" : "No case needs a look";
}

function summary() {
  const { boards, candidate } = report;
  const runs = boards.reduce((sum, { commits }) => sum + commits.length, 0);
  const times = boards.flatMap((board) => board.times).filter((time) => time != null);
  const days = times.length > 0 && [...new Set(extent(times).map(day))].join(" to ");
  const shared = ["suite", "machine"].filter((key) => !varies(key)).map((key) => boards[0]?.[key]);
  const counted =
    runs > 0 && `${plural(runs, "run")}${boards.some(({ full }) => full) ? " (older ones are left out)" : ""}`;
  return joined(
    [candidate?.commit && ["Candidate ", commitLink(candidate.commit)], ...shared, counted, days],
    "\u00a0· ",
  );
}

function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = (item, key) => !byId(key).value || byId(key).value === JSON.stringify(report.boards[item.board][key]);
  return report.cases
    .filter((item) => GROUPS[view.group](item) && chosen(item, "suite") && chosen(item, "machine"))
    .filter((item) => words.every((word) => caseLabel(item).toLowerCase().includes(word)))
    .sort(ORDERS[view.order]);
}

/** Only a page of rows is built at a time, which is what keeps thousands of cases quick. */
function list({ including } = {}) {
  const items = matching();
  const shown = items.slice(0, view.length);
  if (including && !shown.includes(including)) shown.unshift(including);
  view.rows = new Map(
    shown.map((item) => [item, build(caseRow(item), { click: (event) => clicked(item, event) }, [])]),
  );
  fill(byId("rows"), [...view.rows.values()]);
  const total = plural(items.length, "case");
  fill(
    byId("count"),
    !shown.length ? "No case matches." : shown.length < items.length ? `${shown.length} of ${total}` : total,
  );
  byId("more").hidden = shown.length >= items.length;
  for (const heading of document.querySelectorAll("[data-sort]")) {
    heading.ariaSort = heading.dataset.sort !== view.order ? null : view.order === "name" ? "ascending" : "descending";
  }
  openCase(view.open?.item);
}

function relist(changes) {
  Object.assign(view, { length: PAGE_ROWS }, changes);
  list();
}

/** Opens one case's chart under its row, and closes any other. */
function openCase(item) {
  view.open?.element.remove();
  view.open = view.rows.has(item) ? { item, ...detail(item) } : null;
  for (const [each, row] of view.rows) {
    row.classList.toggle("open", each === item);
    row.querySelector("a").ariaExpanded = each === item;
  }
  view.rows.get(item)?.after(view.open.element);
  view.open?.fit();
}

function clicked(item, event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const row = view.rows.get(item);
  const { top } = row.getBoundingClientRect();
  openCase(view.open?.item === item ? null : item);
  history.replaceState(null, "", view.open ? addressOf(item) : "#");
  // Closing a chart further up must not pull this row from under the pointer.
  scrollBy(0, row.getBoundingClientRect().top - top);
  view.open?.element.scrollIntoView({ block: "nearest" });
  row.scrollIntoView({ block: "nearest" });
}

function followAddress() {
  const item = caseAt(location.hash);
  const lost = !item && new URLSearchParams(location.hash.slice(1)).get("case");
  const problems = [
    ...(report.candidate?.problems ?? []),
    lost && `The link is to “${lost}”, which is not in this report.`,
  ];
  fill(
    byId("problems"),
    problems.filter(Boolean).map((text) => html("li", {}, text)),
  );
  if (!item) return;
  if (!view.rows.has(item)) list({ including: item });
  openCase(item);
  view.rows.get(item).scrollIntoView();
  view.rows.get(item).querySelector("a").focus({ preventScroll: true });
}

function setUpFilters() {
  for (const key of ["suite", "machine"]) {
    const names = [...new Set(report.boards.map((board) => board[key]))].sort(collator.compare);
    const options = names.map((name) => html("option", { value: JSON.stringify(name) }, name ?? `No ${key} named`));
    build(byId(key), { change: () => relist() }, [html("option", { value: "" }, `All ${key}s`), options]).hidden =
      !varies(key);
  }
  const groups = Object.entries(GROUPS)
    .map(([name, test]) => [name, report.cases.filter(test).length])
    .filter(([, count]) => count)
    .map(([name, count]) => [name, `${name} `, html("span", {}, count.toLocaleString("en"))]);
  fill(
    byId("groups"),
    switchButtons(groups, view.group, (group) => relist({ group })),
  );
  byId("groups").hidden = groups.length < 2;
  byId("search").addEventListener("input", () => relist());
  for (const heading of document.querySelectorAll("[data-sort]")) {
    heading.addEventListener("click", () => relist({ order: heading.dataset.sort }));
  }
  byId("more").addEventListener("click", () => {
    const next = view.length;
    relist({ length: 2 * next });
    [...view.rows.values()][next]?.querySelector("a").focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
}

function start() {
  const project = report.repository?.replace(/^https?:\/\/[^/]*\/(?=.)/, "");
  if (project) document.title = `Speed report: ${project}`;
  fill(byId("repository"), project && html("a", { href: report.repository }, project));
  fill(byId("headline"), headline());
  fill(byId("summary"), summary());
  if (report.candidate) fill(byId("value"), "Value");
  byId("overview").hidden = !report.cases.length;
  byId("start").hidden = report.cases.length > 0 || Boolean(report.candidate);
  setUpFilters();
  const linked = caseAt(location.hash);
  list({ including: linked });
  if (!linked && (report.cases[0]?.worrying || report.cases.length === 1)) openCase(report.cases[0]);
  followAddress();
  addEventListener("hashchange", followAddress);
  addEventListener("resize", () => view.open?.fit());
}

start();
