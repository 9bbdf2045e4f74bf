// Sparklines: the small charts in a row.
import { pointsOf, valuesOf } from "./data.js";
import { svg } from "./dom.js";
import { amount, number, plural } from "./format.js";
import { diamond, xy } from "./plot.js";
import { extent, widened } from "./scale.js";

const SPARK = { runs: 60, width: 132, height: 30, widestStep: 10, leastSpan: 0.15 };
// How many runs a change's chart shows on either side of it.
const RUNS_AROUND = 25;

function sparkFrame(values, unit) {
  const [low, high] = widened(extent(values), SPARK.leastSpan);
  const step = Math.min((SPARK.width - 6) / Math.max(values.length - 1, 1), SPARK.widestStep);
  const x = (index) => SPARK.width - 5 - (values.length - 1 - index) * step;
  const y = (value) => SPARK.height - 3 - ((value - low) / (high - low)) * (SPARK.height - 6);
  const summary = `${plural(values.length, "run")}, from ${number(values[0])} to ${amount(values.at(-1), unit)}`;
  const viewBox = `0 0 ${SPARK.width} ${SPARK.height}`;
  return {
    x,
    y,
    /** The values from index `start` up to `end`. */
    line(start, end, kind = "") {
      const corners = values.slice(start, end).map((value, index) => xy(x(start + index), y(value)));
      return corners.length > 0 && svg("path", { class: `line ${kind}`, d: `M${corners.join("L")}h0` });
    },
    around: (...marks) => svg("svg", { class: "spark", viewBox, role: "img", "aria-label": summary }, marks),
  };
}

/** A case's last runs, and its candidate. */
export function trend(item) {
  const stored = valuesOf(pointsOf(item.values).slice(-SPARK.runs));
  const hasCandidate = item.candidate != null && item.value != null;
  const values = hasCandidate ? [...stored, item.value] : stored;
  if (!values.length) return null;
  const { x, y, line, around } = sparkFrame(values, item.unit);
  const [endX, endY] = [x(values.length - 1), y(values.at(-1))];
  const end = hasCandidate ? diamond(endX, endY, 4.5) : svg("circle", { class: "dot", cx: endX, cy: endY, r: 2.4 });
  return around(line(0, stored.length), end);
}

/** The runs before a change in grey, and those from then on in the change's colour. */
export function beforeAndAfter(item, { fromRow, toRow, tone }) {
  const points = pointsOf(item.values);
  const before = points.filter(({ row }) => row <= fromRow).slice(-RUNS_AROUND);
  const after = points.filter(({ row }) => row > fromRow && row < toRow + RUNS_AROUND);
  const { line, around } = sparkFrame(valuesOf([...before, ...after]), item.unit);
  return around(line(0, before.length, "quiet"), line(before.length - 1, Infinity, tone));
}

/** The 95% interval of a change as a bar, on a scale that all rows share and that has no change in its middle. */
export function intervalBar({ low, middle, high }) {
  const x = (place) => SPARK.width / 2 + place * (SPARK.width / 2 - 4);
  return svg(
    "svg",
    { class: "interval", viewBox: `0 0 ${SPARK.width} 12`, "aria-hidden": true },
    svg("path", { class: "zero", d: `M0 6H${SPARK.width}M${x(0)} 0v12` }),
    svg("path", { d: `M${x(low)} 2v8m0-4H${x(high)}m0-4v8` }),
    svg("circle", { cx: x(middle), cy: 6, r: 2.6 }),
  );
}
