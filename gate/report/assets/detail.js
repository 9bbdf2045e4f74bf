// An opened case: why it stands where it does, its charts, and its level shifts.
const RANGES = [30, 100, 500];

function measurementSentence(item, lastRow) {
  if (item.value == null)
    return bold(item.status === "failed" ? "It failed in the candidate." : "The candidate lacks it.");
  const { commits, times } = report.boards[item.board];
  const ago = commits.length - 1 - lastRow;
  const old = !item.candidate && (ago > 0 || item.status === "retired");
  const subject = item.candidate ? "The candidate measured " : old ? "It last measured " : "The latest run measured ";
  const when = old && (times[lastRow] == null ? ` ${plural(ago, "run")} ago` : ` on ${day(times[lastRow])}`);
  const attempts = item.attempts?.length > 1 && ` in ${item.attempts.length} attempts`;
  const against = item.baseline != null && [
    ": ",
    bold(changeWords(item, item.change)),
    item.against === "base" ? " against the base commit’s " : " against a baseline of ",
    amount(item.baseline, item.unit),
  ];
  return [subject, bold(amount(item.value, item.unit)), attempts, when, against, "."];
}

function limitSentence(item, limit) {
  if (!isRelative(limit)) return bold(`It misses its limit, ${limit.key} ${amount(limit.limit, item.unit, 12)}.`);
  const reference = item.relative.reference ?? "the reference";
  return bold(
    `Its speed is ${amount(limit.value, "×", 12)} that of ${reference}, and must be at least ${amount(limit.limit, "×", 12)}.`,
  );
}

function noiseSentence(item) {
  if (item.lacking) return `The statistical test needs ${plural(item.lacking, "more run")}.`;
  if (item.spread == null) return null;
  const blocks =
    blockingValue(item) != null ? `, and the gate blocks beyond ${changeWords(item, item.detectable)}` : "";
  return `Its noise is ±${percent(item.spread)}${blocks}.`;
}

function driftSentence({ total, commit, time, limit }) {
  const since = joined([commitLink(commit), day(time)], ", ");
  const allowed = limit != null && `; max_drift allows ${percent(limit)}`;
  return ["Small steps add up to ", bold(`+${percent(total)}`), since.length > 0 && [" since ", since], allowed, "."];
}

function explanation(item, series) {
  const lately = item.shifted && series.shifts.at(-1);
  const sentences = [
    measurementSentence(item, series.points.at(-1)?.row),
    ...(item.limits ?? []).filter(({ passed }) => passed === false).map((limit) => limitSentence(item, limit)),
    lately && ["The baseline itself recently became ", bold(lately.words), "."],
    item.drift && driftSentence(item.drift),
    noiseSentence(item),
    item.note && html(item.status === "failed" ? "samp" : "span", {}, html("bdi", {}, item.note)),
    item.accepted && "The change was accepted, so it does not block.",
    item.advisory && item.better && "This case never blocks.",
  ];
  return html("p", {}, joined(sentences, " "));
}

function shiftList(item, shifts) {
  const entry = ({ words, tone, before, after, time, row, from, to, url }) =>
    html(
      "li",
      {},
      html("b", { class: tone }, words),
      html("span", {}, `${number(before)} → ${amount(after, item.unit)}`),
      html("span", { class: "quiet" }, day(time) ?? `run ${row + 1}`),
      html(
        "span",
        {},
        to && codeLink(url, from && from !== to ? `${shortCommit(from)}…${shortCommit(to)}` : shortCommit(to)),
      ),
    );
  return (
    shifts.length > 0 && [html("h2", {}, "Level shifts"), html("ul", { class: "shifts" }, shifts.map(entry).reverse())]
  );
}

/** The table row that goes under an opened case, and `fit()`, which draws its charts at the present width. */
function detail(item) {
  const series = valueSeries(item);
  const charts = [series, item.relative && relativeSeries(item)]
    .filter((each) => each?.points.length || each?.attempts.length)
    .map((each) => chart(item, each));
  const length = series.points.length && series.points.at(-1).row - series.points[0].row + 1;
  const ranges = RANGES.filter((range) => range * 1.2 < length);
  // A candidate is judged by the recent runs, so those are shown first.
  let runs = item.candidate && ranges.includes(100) ? 100 : Infinity;
  const draw = (chosen) => {
    runs = chosen;
    for (const each of charts) each.draw(runs);
  };
  const choices = [...ranges.map((range) => [range, `Last ${range}`]), [Infinity, "All"]];
  const zoom =
    ranges.length > 0 &&
    html("div", { class: "switch", role: "group", "aria-label": "Runs to show" }, switchButtons(choices, runs, draw));
  const cell = html(
    "td",
    { colspan: 7 },
    html("div", { class: "lead" }, explanation(item, series), zoom),
    charts.map(({ figure }) => figure),
    shiftList(item, series.shifts),
  );
  let drawnAt = 0;
  const fit = () => {
    if (cell.clientWidth && cell.clientWidth !== drawnAt) draw(runs);
    drawnAt = cell.clientWidth;
  };
  return { element: html("tr", { class: "detail" }, cell), fit };
}
