// Finds runs by a commit, a tag or a range, written in any way that the page prints them.
import { report } from "./data.js";

const SHORTEST_PREFIX = 4;
const TAGS = new Map(report.tags.map(({ name, commit }) => [name, commit]));

/** Whether `text` names this commit: by a tag, in full, or by its first characters. */
export function namesCommit(text, commit) {
  if (!commit) return false;
  if (TAGS.has(text)) return TAGS.get(text) === commit;
  const [typed, stored] = [text.toLowerCase(), commit.toLowerCase()];
  // The history may hold a shortened hash, and the reader may paste the full one.
  if (/^[0-9a-f]{7,}$/.test(stored) && /^[0-9a-f]+$/.test(typed) && typed.startsWith(stored)) return true;
  return typed.length < SHORTEST_PREFIX ? typed === stored : stored.startsWith(typed);
}

/** The row of the last run at a commit or tag; -1 if the scope has none. */
export const rowOfCommit = (scope, text) => scope.commits.findLastIndex((commit) => namesCommit(text, commit));

/** One name for a commit, or two for a range: `a..b`, `a...b` or `a → b`. A link to either works too. */
export function endsOf(text) {
  const bare = text.trim().replace(/^https?:.*\/(commit|compare)\/|^\(|[).,]+$/g, "");
  return bare.split(/\.{2,3}|\s*→\s*/);
}

/** The first and last row of the runs at a commit or in a range; null if the scope lacks one of its ends. */
export function rowsAt(scope, text) {
  const ends = endsOf(text);
  const rows = ends.flatMap((end) => [
    scope.commits.findIndex((commit) => namesCommit(end, commit)),
    rowOfCommit(scope, end),
  ]);
  return rows.includes(-1) ? null : { first: Math.min(...rows), last: Math.max(...rows), isRange: ends.length > 1 };
}

/** Whether `text` names the candidate's commit, its base commit, or the range between them. */
export function namesCandidate(text) {
  if (!report.candidate) return false;
  const { commit, base, lastRecorded } = report.candidate;
  const commits = [commit, base?.commit, ...lastRecorded.map((each) => each.commit)];
  return endsOf(text).every((end) => commits.some((each) => namesCommit(end, each)));
}
