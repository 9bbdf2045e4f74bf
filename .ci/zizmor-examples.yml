# For the workflows that users copy, which name actions by their major version. The project's own pin commits.
rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin
        org/speed-gate: ref-pin
