// The one thing that the page words itself, since the reader picks the two runs: a change between them.
// This mirrors `size` in gate/output/changes.py, and a test holds the two to the same words.
const FACTOR_FROM = 2;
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
  if (extraCost === 0) return "no change";
  if (extraCost === Infinity) return better === "higher" ? "down to zero" : "up from zero";
  if (extraCost === -1) return better === "higher" ? "up from zero" : "down to zero";
  const factor = 1 / Math.max(1 + extraCost, LEAST_COST);
  if (better === "higher") {
    const [worse, improved] = measures === "rate" ? ["slower", "faster"] : ["worse", "better"];
    return extraCost > 0 ? `${share(extraCost)} ${worse}` : `${times(factor)} ${improved}`;
  }
  if (measures !== "time") return `${share(extraCost)} ${extraCost > 0 ? "more" : "less"}`;
  if (extraCost > 0) return `${share(extraCost)} slower`;
  return Number(factor.toFixed(2)) >= FACTOR_FROM ? `${times(factor)} faster` : `${share(extraCost)} less time`;
}
