// The page as a whole: its heading, its two views and its keys.
import { chosen, chosenCase, go } from "./address.js";
import { candidateCommits } from "./candidate.js";
import { closeOpenCase, drawCases, followOpenCase, openOnlyMatch, setUpCases, visibleCase } from "./cases.js";
import { drawChanges, drawFeatured } from "./changes.js";
import { drawComparison, setUpComparison } from "./compare.js";
import { report, varies } from "./data.js";
import { byId, dotted, fill, html, press, switchButtons } from "./dom.js";
import { drawFilters, setUpFilters } from "./filters.js";
import { keepingFocus } from "./focus.js";
import { day, plural } from "./format.js";
import { extent } from "./scale.js";

const storedRuns = report.scopes.reduce((sum, { commits }) => sum + commits.length, 0);
const chosenView = () => (chosen("view") === "compare" ? "compare" : "overview");

function historySummary() {
  const { scopes, candidate } = report;
  const times = scopes.flatMap((scope) => scope.times).filter((time) => time != null);
  const days = times.length > 0 && [...new Set(extent(times).map(day))].join(" to ");
  const shared = ["suite", "machine"].filter((key) => !varies(key)).map((key) => scopes[0]?.[key]);
  const cut = scopes.some(({ full }) => full) ? " (older ones are left out)" : "";
  const counted = storedRuns > 0 && plural(storedRuns, candidate ? "recorded run" : "run") + cut;
  return dotted(...shared, counted, days);
}

function drawHeader() {
  const project = report.repository?.replace(/^https?:\/\/[^/]*\/(?=.)/, "");
  if (project) document.title = `Speed report: ${project}`;
  fill(byId("repository"), project && html("a", { href: report.repository }, project));
  fill(byId("summary"), historySummary());
  fill(byId("headline"), report.headline);
  const warnings = report.candidate?.warnings ?? [];
  fill(
    byId("warnings"),
    warnings.map((text) => html("li", {}, text)),
  );
  fill(byId("candidate"), candidateCommits());
}

function drawProblems() {
  const lost = chosen("case") && !chosenCase() && `The link is to “${chosen("case")}”, which is not in this report.`;
  const problems = [...(report.candidate?.problems ?? []), lost].filter(Boolean);
  fill(
    byId("problems"),
    problems.map((text) => html("li", {}, text)),
  );
}

function drawPage() {
  const view = chosenView();
  press(byId("views"), view);
  byId("overview").hidden = view !== "overview";
  byId("compare").hidden = view !== "compare";
  drawProblems();
  drawFeatured();
  drawFilters();
  if (view === "compare") {
    drawComparison();
  } else {
    drawChanges();
    drawCases();
  }
}

function followAddress() {
  const before = visibleCase();
  keepingFocus(drawPage);
  if (visibleCase() && visibleCase() !== before) followOpenCase();
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const searching = event.target === byId("search");
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    byId("search").focus();
  } else if (chosenView() === "overview" && event.key === "Enter" && searching) {
    // The focus moves to the case's link. Without this, the same key press would also follow that link.
    event.preventDefault();
    openOnlyMatch();
  } else if (chosenView() === "overview" && event.key === "Escape") {
    closeOpenCase();
  }
}

function setUpViews() {
  const views = [
    ["overview", "Overview"],
    ["compare", "Compare runs"],
  ];
  const show = (view) => go({ view: view === "overview" ? null : view });
  fill(byId("views"), switchButtons(views, show));
  byId("views").hidden = storedRuns < 2;
  byId("changes").hidden = !storedRuns;
  if (report.candidate) {
    // In a candidate's report, its verdict matters more than the history.
    byId("overview").append(byId("changes"));
    fill(byId("changes-title"), "What changed in the history, before the candidate");
    fill(byId("value"), "Value");
    byId("change-note").hidden = true;
  }
}

drawHeader();
byId("content").hidden = !report.cases.length;
byId("start").hidden = report.cases.length > 0 || Boolean(report.candidate);
setUpViews();
setUpFilters();
setUpCases();
setUpComparison();
followAddress();
addEventListener("choice", () => keepingFocus(drawPage));
addEventListener("popstate", followAddress);
addEventListener("keydown", handleKey);
