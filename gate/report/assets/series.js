// What a chart draws of a case.
import { pointsOf } from "./data.js";

/** Steps of {row, low, high}. Each holds until the next. */
function bandOf(text) {
  const numbers = text ? text.split(",").map(Number) : [];
  return Array.from({ length: numbers.length / 3 }, (_, index) => {
    const [row, low, high] = numbers.slice(3 * index, 3 * index + 3);
    return { row, low, high };
  });
}

export function valueSeries(item) {
  return {
    title: [item.unit || "Value", item.better && `${item.better} is better`].filter(Boolean).join(", "),
    unit: item.unit,
    points: pointsOf(item.values),
    band: bandOf(item.band),
    shifts: item.shifts ?? [],
    limits: item.limits ?? [],
    restarts: item.restarts ?? [],
    drift: item.driftSpan,
    attempts: [],
    ...item.candidate,
    height: 270,
  };
}

/** Its speed relative to the reference. */
export function relativeSeries({ relative }) {
  return {
    title: `Speed relative to ${relative.reference ?? "the reference"}, higher is better`,
    unit: "×",
    points: pointsOf(relative.values),
    band: [],
    shifts: [],
    restarts: [],
    limits: relative.limits ?? [],
    attempts: relative.attempts ?? [],
    height: 170,
  };
}
