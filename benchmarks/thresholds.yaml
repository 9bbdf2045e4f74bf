# yaml-language-server: $schema=../gate/thresholds/schema.json
#
# The targets of docs/speed.md. The reference is B, so "at most 4 B" is a relative speed of 1/4.
min_change: 5%
max_drift: 20%

cases:
  "check 10 cases":
    min_relative_speed: 0.25
  "check 1000 cases":
    min_relative_speed: 0.143
    metrics:
      memory: { max: 150MB }
