// Names the candidate, and what it was compared with.
import { report } from "./data.js";
import { commitLink, joined } from "./dom.js";

/** For example "Candidate 3f9c2ab, compared with base commit 81d07e4". It is null if the report has no candidate. */
export function candidateCommits() {
  if (!report.candidate) return null;
  const { commit, base, lastRecorded } = report.candidate;
  const others = [
    base && ["base commit ", commitLink(base)],
    lastRecorded.length > 0 && ["the recorded runs up to ", joined(lastRecorded.map(commitLink), ", ")],
  ].filter(Boolean);
  return [
    "Candidate",
    commit && [" ", commitLink(report.candidate)],
    others.length > 0 && [", compared with ", joined(others, " and ")],
  ];
}
