// A case's runs as points, and the noise band around them.
const BAND_DEVIATIONS = 2;
const LEVEL_REACH = 5;

/** The runs that have a value, as {row, value}. */
function pointsOf(text) {
  return text.split(",").flatMap((value, row) => (value ? [{ row, value: Number(value) }] : []));
}

function median(values) {
  const sorted = values.slice().sort((a, b) => a - b);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const measured = (point) => point.value;

/** At either end the window slides inwards, so that one odd last run cannot bend the result towards itself. */
function running(average, values, reach) {
  const size = 2 * reach + 1;
  return values.map((_, index) => {
    const start = Math.max(Math.min(index - reach, values.length - size), 0);
    return average(values.slice(start, start + size));
  });
}

/** The gate's spread at any row, from the few rows at which it was worked out; null if it never was. */
function spreadByRow(item) {
  const known = report.boards[item.board].checkpoints
    .map((row, index) => ({ row, spread: item.spreads[index] }))
    .filter(({ spread }) => spread != null);
  if (!known.length) return item.spread != null && item.against === "history" ? () => item.spread : null;
  return (row) => {
    const next = known.findIndex((checkpoint) => checkpoint.row >= row);
    if (next <= 0) return known.at(next).spread;
    const [a, b] = [known[next - 1], known[next]];
    return a.spread + ((b.spread - a.spread) * (row - a.row)) / (b.row - a.row);
  };
}

/** One stretch of {row, low, high} for each level. It follows a running median that never looks across a shift. */
function noiseBand(item, points) {
  const spreadAt = spreadByRow(item);
  if (!spreadAt) return [];
  const breaks = present([item.shifts, item.drift]).map(({ row }) => row);
  const edges = [0, ...breaks.sort((a, b) => a - b), Infinity];
  return edges.slice(1).map((end, level) => {
    const stretch = points.filter(({ row }) => row >= edges[level] && row < end);
    // A wide window would flatten both ends of a drift.
    const reach =
      edges[level] === item.drift?.row ? Math.min(Math.ceil(stretch.length / 15), LEVEL_REACH) : LEVEL_REACH;
    // The mean rounds off the spikes that a median makes when a case jumps between two modes.
    const medians = running(median, stretch.map(measured), reach);
    return running(mean, medians, reach).map((centre, index) => {
      const { row } = stretch[index];
      const width = 1 + BAND_DEVIATIONS * spreadAt(row);
      return { row, low: centre / width, high: centre * width };
    });
  });
}

/** The case's shifts, each with the commits between which it happened. */
function shiftsOf(item, points) {
  const { commits, times } = report.boards[item.board];
  return (item.shifts ?? []).map((shift) => {
    const previous = points.findLast(({ row }) => row < shift.row)?.row ?? shift.row;
    const [from, to] = [commits[previous], commits[shift.row]];
    const [words, tone] = [changeWords(item, shift.change), changeTone(item, shift.change)];
    return { ...shift, previous, from, to, time: times[shift.row], url: rangeUrl(from, to), words, tone };
  });
}

/** The value past which the statistical test blocks, where it has one and may block. */
function blockingValue(item) {
  if (item.baseline == null || item.detectable == null || item.advisory) return null;
  return item.better === "higher" ? item.baseline / (1 + item.detectable) : item.baseline * (1 + item.detectable);
}

const isRelative = (limit) => limit.key === "min_relative_speed";

/** What a chart draws of the case's own values. */
function valueSeries(item) {
  const points = pointsOf(item.values);
  return {
    title: [item.unit || "Value", item.better && `${item.better} is better`].filter(Boolean).join(", "),
    unit: item.unit,
    points,
    band: noiseBand(item, points),
    shifts: shiftsOf(item, points),
    limits: (item.limits ?? []).filter((limit) => !isRelative(limit)),
    drift: item.drift,
    attempts: item.attempts ?? [],
    baseline: item.attempts ? item.baseline : null,
    blocking: item.attempts ? blockingValue(item) : null,
    height: 270,
  };
}

/** What a chart draws of its speed beside the reference. */
function relativeSeries(item) {
  return {
    title: `Speed relative to ${item.relative.reference ?? "the reference"}, higher is better`,
    unit: "×",
    points: pointsOf(item.relative.values),
    band: [],
    shifts: [],
    limits: (item.limits ?? []).filter(isRelative),
    attempts: item.relative.attempts ?? [],
    height: 170,
  };
}
