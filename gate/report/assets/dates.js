// Reads a date that the reader typed: in ISO form, or in any way that the page prints it.
const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME_OF_DAY = "(?:[, t]+(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::\\d\\d)?(?:z| utc)?)?";
const DATE_FORMS = [
  "(?<year>\\d{4})-(?<month>\\d\\d)-(?<day>\\d\\d)",
  "(?<day>\\d\\d?) (?<month>[a-z]{3,})(?: (?<year>\\d{4}))?",
].map((form) => new RegExp(`^${form}${TIME_OF_DAY}$`));
const MONTH_FORM = /^(?<month>[a-z]{3,}) (?<year>\d{4})$/;

/** The last second of a minute, a day or a month; NaN if the calendar has no such date. */
function lastSecond({ year, month, day, hour = 23, minute = 59 }) {
  const monthIndex = /\d/.test(month) ? month - 1 : MONTHS.findIndex((name) => name.startsWith(month));
  // Day 0 of the next month is the last day of this one.
  const date = new Date(Date.UTC(year, day ? monthIndex : monthIndex + 1, day ?? 0, hour, minute, 59));
  // Date.UTC would turn 31 February into 3 March.
  const exists = date.getUTCMonth() === monthIndex && hour < 24 && minute < 60;
  return exists ? date / 1000 : NaN;
}

/**
 * The end of the period that `text` names, in seconds. It is null if `text` does not look like a date, and NaN if there
 * is no such date. A date without a year is the last such day up to the time `newest`.
 */
export function endOfDate(text, newest) {
  const plain = text.toLowerCase().replace(/\s+/g, " ");
  const parts = [...DATE_FORMS, MONTH_FORM].map((form) => form.exec(plain)?.groups).find(Boolean);
  if (!parts) return null;
  if (parts.year) return lastSecond(parts);
  const year = new Date(newest * 1000).getUTCFullYear();
  const hasBegun = lastSecond({ ...parts, year, hour: 0, minute: 0 }) - 59 <= newest;
  return lastSecond({ ...parts, year: hasBegun ? year : year - 1 });
}
