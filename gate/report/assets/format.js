// Numbers and dates as people read them.
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const digitFormats = new Map();

export function number(value, digits = 4) {
  if (value && (value >= 1e12 || value < 1e-5)) return Number(value.toPrecision(digits)).toExponential();
  if (!digitFormats.has(digits)) {
    digitFormats.set(digits, new Intl.NumberFormat("en", { maximumSignificantDigits: digits }));
  }
  return digitFormats.get(digits).format(value);
}

export const amount = (value, unit, digits) => number(value, digits) + (unit === "×" || !unit ? unit : ` ${unit}`);

function dateFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (seconds) => (seconds == null ? null : format.format(seconds * 1000));
}

export const day = dateFormat({ day: "numeric", month: "short", year: "numeric" });
export const shortDay = dateFormat({ day: "numeric", month: "short" });
export const month = dateFormat({ month: "short", year: "numeric" });
export const clock = dateFormat({ hour: "2-digit", minute: "2-digit" });

/** When a run happened or, if it has no time, its number. */
export const moment = ({ time, row }) => (time == null ? `run ${row + 1}` : `${day(time)}, ${clock(time)}`);
