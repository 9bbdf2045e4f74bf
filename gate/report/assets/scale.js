// Axes: which values a chart spans, and where its ticks stand.
import { valuesOf } from "./data.js";
import { clock, month, shortDay } from "./format.js";

const LOG_FROM_RATIO = 30;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const extent = (values) => values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);

/** At least this share of the values' size, so that a quiet case looks flat. */
export function widened([low, high], share) {
  const lacking = Math.max(high * share - (high - low), 0) / 2;
  return high ? [Math.max(low - lacking, 0), high + lacking] : [0, 1];
}

/** The range to draw. It leaves out a lone spike or a distant limit, which would flatten the rest. */
function valueRange({ points, band, shifts, limits, attempts, baseline, blocking, interval = [] }) {
  const values = valuesOf(points);
  const [least, most] = extent(values);
  // A very noisy case has a band far wider than anything that it measured.
  const usual = band.flatMap(({ low, high }) => [Math.max(low, least / 2), Math.min(high, most * 1.5)]);
  const missed = limits.filter((limit) => limit.missed).map(({ limit }) => limit);
  const levels = shifts.flatMap(({ before, after }) => [before, after]);
  const history = [...(usual.length ? usual : values), ...levels, ...values.slice(-3)];
  const needed = [...history, ...attempts, ...interval, baseline, ...missed];
  const [low, high] = widened(extent(needed.filter((value) => value != null)), 0.06);
  const reach = 1.5 * (high - low);
  const optional = [...values, blocking, ...limits.map(({ limit }) => limit)];
  return extent([
    low,
    high,
    ...optional.filter((value) => value != null && value >= low - reach && value <= high + reach),
  ]);
}

function linearTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((multiple) => multiple * power >= rough * 0.999);
  const first = Math.ceil(Math.max(low, 0) / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function logTicks(low, high, count) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const multiples = last - first > 3 ? [1] : [1, 3];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => multiples.map((m) => m * 10 ** (first + index)))
    .flat()
    .filter((tick) => tick >= low && tick <= high);
  return ticks.filter((_, index) => index % Math.ceil(ticks.length / (count + 1)) === 0);
}

/** Maps a value to a height between `top` and `bottom`. What lies outside is pinned to the edge. */
export function valueAxis(series, top, bottom) {
  const [least, most] = valueRange(series);
  const log = least > 0 && most / least > LOG_FROM_RATIO;
  const [forward, back] = log ? [Math.log, Math.exp] : [Number, Number];
  const margin = (forward(most) - forward(least)) * 0.08;
  const [from, to] = [forward(least) - margin, forward(most) + margin];
  const [low, high] = [back(from), back(to)];
  return {
    log,
    ticks: (log ? logTicks : linearTicks)(low, high, Math.max(Math.round((bottom - top) / 40), 4)),
    y: (value) => bottom - ((forward(clamp(value, low, high)) - from) / (to - from)) * (bottom - top),
    beyond: (value) => Math.sign(value - clamp(value, low, high)),
  };
}

/** Up to `count` evenly spaced rows, named by date, or by number where the runs have no time or lie minutes apart. */
export function runTicks(times, first, last, count) {
  const days = times[first] != null && times[last] != null ? Math.abs(times[last] - times[first]) / 86400 : null;
  const dated = days != null && (first === last || days * 1440 >= count);
  const withinAYear = days >= 2 || first === last ? shortDay : clock;
  const format = days > 300 ? month : withinAYear;
  const rows = Array.from({ length: count }, (_, index) => Math.round(first + ((last - first) * index) / (count - 1)));
  return rows
    .map((row) => ({ row, text: (dated && format(times[row])) || `run ${row + 1}` }))
    .filter(({ text }, index, ticks) => text !== ticks[index - 1]?.text);
}
