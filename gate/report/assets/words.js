// Numbers, dates and statuses as people read them.
const STATUSES = {
  failed: { word: "Failed", tone: "bad", icon: "M2.5 2.5l7 7m0-7l-7 7" },
  "over-limit": { word: "Over limit", tone: "bad", icon: "M1 8h10M6 11V1.5M3.5 4L6 1.5 8.5 4" },
  slower: { word: "Slower", tone: "bad", icon: "M6 1.5L11 10.5H1z" },
  suspect: { word: "Suspect", tone: "warn", icon: "M3.5 4a2.5 2.5 0 1 1 2.5 2.5v1M6 10.7v.1" },
  missing: { word: "Missing", tone: "warn", icon: "M2 4V2h2m4 0h2v2m0 4v2H8m-4 0H2V8" },
  drifting: { word: "Drifting", tone: "warn", icon: "M1.5 10L10.5 2.5M6.5 2.5h4v4" },
  slowed: { word: "Slowed lately", tone: "warn", icon: "M1 9.5h5v-7h5" },
  faster: { word: "Faster", tone: "good", icon: "M2 2.5L5.5 6 2 9.5M7 2.5L10.5 6 7 9.5" },
  new: { word: "New", tone: "quiet", icon: "M6 2v8M2 6h8" },
  ok: { word: "Steady", tone: "quiet", icon: "M2 6.5l2.8 2.8L10 3" },
  shown: { word: "Not judged", tone: "quiet", icon: "M2 6a4 4 0 1 0 8 0a4 4 0 1 0-8 0" },
  retired: { word: "Retired", tone: "quiet", icon: "M2 6h8" },
};
// Memory does not get slower.
const UNTIMED = { slower: "Worse", slowed: "Worse lately", faster: "Better" };

const statusWord = (item) => (!item.timed && UNTIMED[item.status]) || STATUSES[item.status].word;
const caseLabel = (item) => (item.metric ? `${item.name} [${item.metric}]` : item.name);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const digitFormats = new Map();

/** Four significant digits, as in the comment. */
function number(value, digits = 4) {
  if (value && (value >= 1e12 || value < 1e-5)) return Number(value.toPrecision(digits)).toExponential();
  if (!digitFormats.has(digits))
    digitFormats.set(digits, new Intl.NumberFormat("en", { maximumSignificantDigits: digits }));
  return digitFormats.get(digits).format(value);
}

const amount = (value, unit, digits) => number(value, digits) + (unit === "×" || !unit ? unit : ` ${unit}`);

/** Rounded as in the comment, so that the two agree. */
function percent(share) {
  const size = Math.abs(share) * 100;
  return `${number(Number(size.toFixed(size < 100 ? 1 : 0)))}%`;
}

/** `change` is the extra cost, whichever way is better. A rise from zero has no size. */
function changeWords(item, change) {
  const [worse, better] = !item.better ? ["higher", "lower"] : item.timed ? ["slower", "faster"] : ["worse", "better"];
  if (change == null) return item.better === "higher" ? "down to zero" : "up from zero";
  if (Math.abs(change) < 0.0005) return "no change";
  if (change <= -1) return item.better === "higher" ? "up from zero" : "down to zero";
  const ratio = change > 0 ? 1 + change : 1 / (1 + change);
  return `${ratio >= 2 ? `${number(ratio, 3)}×` : percent(change)} ${change > 0 ? worse : better}`;
}

const changeTone = (item, change) => (!item.better ? "quiet" : change < 0 ? "good" : "bad");

function dateFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (seconds) => (seconds == null ? null : format.format(seconds * 1000));
}

const day = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const shortDay = dateFormat({ day: "numeric", month: "short" });
const month = dateFormat({ month: "short", year: "numeric" });
const clock = dateFormat({ hour: "2-digit", minute: "2-digit" });
const moment = (seconds) => (seconds == null ? null : `${day(seconds)}, ${clock(seconds)}`);
