// A case's row in the overview, and its address.
const SPARK = { runs: 60, width: 132, height: 30 };

/** Made of names, not positions, so that a link still works when the page has been written again. */
function addressOf(item) {
  const { suite, machine } = report.boards[item.board];
  const parts = Object.entries({ case: item.name, metric: item.metric, suite, machine });
  return `#${new URLSearchParams(parts.filter(([, value]) => value))}`;
}

/** The case that an address names. One that leaves out the suite or the machine gets the worst that fits. */
function caseAt(address) {
  const wanted = new URLSearchParams(address.slice(1));
  const named = report.cases.filter((item) => item.name === wanted.get("case") && (item.metric ?? null) === wanted.get("metric"));
  const fits = (loosely) => (item) =>
    ["suite", "machine"].every((key) => report.boards[item.board][key] === wanted.get(key) || (loosely && !wanted.has(key)));
  return named.find(fits(false)) ?? named.find(fits(true));
}

function sparkline(item) {
  const values = pointsOf(item.values).slice(-SPARK.runs).map(({ value }) => value);
  const candidate = item.candidate && item.value != null;
  const all = candidate ? [...values, item.value] : values;
  if (!all.length) return null;
  const [low, high] = widened(extent(all), 0.15);
  const x = (index) => SPARK.width - 5 - (all.length - 1 - index) * Math.min((SPARK.width - 6) / Math.max(all.length - 1, 1), 10);
  const y = (value) => SPARK.height - 3 - ((value - low) / (high - low)) * (SPARK.height - 6);
  const [endX, endY] = [x(all.length - 1), y(all.at(-1))];
  const summary = `${plural(all.length, "run")}, from ${number(all[0])} to ${amount(all.at(-1), item.unit)}`;
  return svg(
    "svg",
    { class: "spark", viewBox: `0 0 ${SPARK.width} ${SPARK.height}`, role: "img", "aria-label": summary },
    values.length > 0 && svg("path", { class: "line", d: `M${values.map((value, index) => xy(x(index), y(value))).join("L")}h0` }),
    candidate ? diamond(endX, endY, 4.5) : svg("circle", { class: "dot", cx: endX, cy: endY, r: 2.4 }),
  );
}

function badge(item) {
  const { tone, icon } = STATUSES[item.status];
  const consequence = item.blocks ? "blocks" : item.accepted ? "accepted" : item.advisory && tone === "bad" && "never blocks";
  const remark = consequence || (item.shifted && `now ${changeWords(item, item.shifts.at(-1).change)}`);
  const mark = svg("svg", { viewBox: "0 0 12 12", "aria-hidden": true }, svg("path", { d: icon }));
  return [
    html("span", { class: `badge ${item.blocks ? "blocks" : tone}` }, mark, statusWord(item)),
    remark && html("small", {}, remark),
  ];
}

const varies = (key) => new Set(report.boards.map((board) => board[key])).size > 1;
const PLACE_KEYS = ["suite", "machine"].filter(varies);

function caseRow(item) {
  const place = joined(PLACE_KEYS.map((key) => report.boards[item.board][key]), " · ");
  const cell = (column, tone, content) =>
    content ? html("td", { class: `${column} ${tone}` }, content) : html("td", { class: `${column} quiet none` }, "–");
  const moved = ["slower", "over-limit", "suspect", "faster"].includes(item.status) && !item.shifted && !(Math.abs(item.change) < 2 * item.spread);
  const name = [html("bdi", {}, item.name), item.metric && [" ", html("bdi", { class: "metric" }, item.metric)]];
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
    cell("value", "", item.value != null && [bold(number(item.value)), " ", html("span", { class: "unit" }, item.unit)]),
    cell("change", moved ? changeTone(item, item.change) : "quiet", item.baseline != null && changeWords(item, item.change)),
    cell("noise", "quiet", item.spread != null && `±${percent(item.spread)}`),
    cell("drift", "warn", item.drift && `+${percent(item.drift.total)}`),
  );
}
