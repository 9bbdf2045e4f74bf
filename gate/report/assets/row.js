// A case's row in the overview, and its address.
const SPARK = { runs: 60, width: 132, height: 30 };
const STRIKING_CHANGE = 0.1;

/** Made of names, not positions, so that a link still works when the page has been written again. */
function addressOf(item) {
  const { suite, machine } = report.boards[item.board];
  const parts = Object.entries({ case: item.name, metric: item.metric, suite, machine });
  return `#${new URLSearchParams(parts.filter(([, value]) => value))}`;
}

/** The case that an address names. One that leaves out the suite or the machine gets the worst that fits. */
function caseAt(address) {
  const wanted = new URLSearchParams(address.slice(1));
  const named = report.cases.filter(
    (item) => item.name === wanted.get("case") && (item.metric ?? null) === wanted.get("metric"),
  );
  const fits = (loosely) => (item) =>
    ["suite", "machine"].every(
      (key) => report.boards[item.board][key] === wanted.get(key) || (loosely && !wanted.has(key)),
    );
  return named.find(fits(false)) ?? named.find(fits(true));
}

function sparkline(item) {
  const values = pointsOf(item.values).slice(-SPARK.runs).map(measured);
  const candidate = item.candidate && item.value != null;
  const all = candidate ? [...values, item.value] : values;
  if (!all.length) return null;
  const [low, high] = widened(extent(all), 0.15);
  const x = (index) =>
    SPARK.width - 5 - (all.length - 1 - index) * Math.min((SPARK.width - 6) / Math.max(all.length - 1, 1), 10);
  const y = (value) => SPARK.height - 3 - ((value - low) / (high - low)) * (SPARK.height - 6);
  const [endX, endY] = [x(all.length - 1), y(all.at(-1))];
  const summary = `${plural(all.length, "run")}, from ${number(all[0])} to ${amount(all.at(-1), item.unit)}`;
  return svg(
    "svg",
    { class: "spark", viewBox: `0 0 ${SPARK.width} ${SPARK.height}`, role: "img", "aria-label": summary },
    values.length > 0 &&
      svg("path", { class: "line", d: `M${values.map((value, index) => xy(x(index), y(value))).join("L")}h0` }),
    candidate ? diamond(endX, endY, 4.5) : svg("circle", { class: "dot", cx: endX, cy: endY, r: 2.4 }),
  );
}

function badge(item) {
  const { tone, icon } = STATUSES[item.status];
  const remark = item.blocks
    ? "blocks"
    : item.accepted
      ? "accepted"
      : item.advisory && tone === "bad" && "never blocks";
  const mark = svg("svg", { viewBox: "0 0 12 12", "aria-hidden": true }, svg("path", { d: icon }));
  return [
    html("span", { class: `badge ${item.blocks ? "blocks" : tone}` }, mark, statusWord(item)),
    remark && html("small", {}, remark),
  ];
}

/** The change that a row shows: a recent level shift if that gave the case its status, else the latest value's. */
function listedChange(item) {
  if (item.shifted) return item.shifts.at(-1);
  return item.baseline == null || item.status === "retired" ? null : { change: item.change };
}

function changeCell(item) {
  const listed = listedChange(item);
  if (!listed) return cell("change");
  const words = changeWords(item, listed.change);
  if (item.shifted) {
    const ago = plural(report.boards[item.board].commits.length - listed.row, "run");
    return cell("change", changeTone(item, listed.change), [words, html("small", {}, `for ${ago}`)]);
  }
  const flagged = (listed.change < 0 ? ["faster"] : ["slower", "over-limit", "suspect"]).includes(item.status);
  const withinBand = listed.change != null && Math.abs(listed.change) < BAND_DEVIATIONS * item.spread;
  if (flagged && !withinBand) return cell("change", changeTone(item, listed.change), words);
  // Unexplained, "Steady" beside "40% slower" looks like a mistake.
  const excused = item.status === "ok" && listed.change > Math.max(item.minChange, STRIKING_CHANGE);
  return cell("change", "quiet", [words, excused && html("small", {}, "may be noise")]);
}

const cell = (column, tone, content) =>
  content ? html("td", { class: `${column} ${tone}` }, content) : html("td", { class: `${column} quiet none` }, "–");

/** Lets a long name wrap between its parts, not in the middle of one. */
const breakable = (name) => joined(name.split(/(?<=[_/:[(=])(?=\w)/), null).map((part) => part ?? html("wbr"));

const varies = (key) => new Set(report.boards.map((board) => board[key])).size > 1;
const PLACE_KEYS = ["suite", "machine"].filter(varies);

function caseRow(item) {
  const place = joined(
    PLACE_KEYS.map((key) => report.boards[item.board][key]),
    " · ",
  );
  const name = [
    html("bdi", {}, breakable(item.name)),
    item.metric && [" ", html("bdi", { class: "metric" }, item.metric)],
  ];
  return html(
    "tr",
    { class: "case" },
    html("td", { class: "status" }, badge(item)),
    html(
      "th",
      { class: "name", scope: "row" },
      html("a", { href: addressOf(item), "aria-expanded": false }, name),
      place.length > 0 && html("small", {}, place),
    ),
    html("td", { class: "trend" }, sparkline(item)),
    cell(
      "value",
      "",
      item.value != null && [bold(number(item.value)), " ", html("span", { class: "unit" }, item.unit)],
    ),
    changeCell(item),
    cell("noise", "quiet", item.spread != null && `±${percent(item.spread)}`),
    cell("drift", "warn", item.drift && `+${percent(item.drift.total)}`),
  );
}
