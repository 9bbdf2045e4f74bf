// A change between two runs, in words. The reader picks the runs, so Python cannot write this text in advance.
// It mirrors `size` in gate/output/changes.py, and a test checks that both give the same words.
export const NO_CHANGE = "no change";
const GAIN_AS_FACTOR = 2;
const LOSS_AS_FACTOR = 10;
const LEAST_COST = 1e-9;

function rounded(value, options) {
  return value.toLocaleString("en", { roundingMode: "halfEven", ...options });
}

function share(extraCost) {
  const percent = Math.abs(extraCost) * 100;
  return `${rounded(percent, { maximumFractionDigits: percent >= 100 ? 0 : 1 })}%`;
}

const times = (factor) =>
  `${rounded(factor, factor >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 })}×`;

/** `measures` is "time", "rate" or "amount". */
export function changeWords(extraCost, { better, measures }) {
  if (share(extraCost) === "0%") return NO_CHANGE;
  if (extraCost === Infinity) return better === "higher" ? "down to zero" : "up from zero";
  if (extraCost === -1) return better === "higher" ? "up from zero" : "down to zero";
  const higher = better === "higher";
  const isSpeed = measures === (higher ? "rate" : "time");
  const otherWords = higher ? ["worse", "better"] : ["more", "less"];
  const [worse, improved] = isSpeed ? ["slower", "faster"] : otherWords;
  if (extraCost > 0) return `${1 + extraCost >= LOSS_AS_FACTOR ? times(1 + extraCost) : share(extraCost)} ${worse}`;
  const factor = 1 / Math.max(1 + extraCost, LEAST_COST);
  if (higher && factor.toFixed(2) === "1.00") return `${share(extraCost)} ${improved}`;
  if (higher || (isSpeed && Number(factor.toFixed(2)) >= GAIN_AS_FACTOR)) return `${times(factor)} ${improved}`;
  return `${share(extraCost)} ${isSpeed ? "less time" : "less"}`;
}
