# yaml-language-server: $schema=gate/thresholds/schema.json
#
# A working example: the limits that the OneFlow project's CI held in March 2022. They fit examples/oneflow.
# docs/thresholds.md describes every key.

# Of the pull requests that change nothing, the share that the statistical test may block, for the whole suite.
false_alarms: 2%
# A smaller slowdown never blocks, however certain it is.
min_change: 3%

cases:
  # A limit under a full name also means that the case must be measured.
  "resnet50 (input_shape=[16, 3, 224, 224])":
    max: 129.0ms
    min_relative_speed: 1.05 # at least 1.05 times as fast as PyTorch, measured in the same job
  "resnet50 (input_shape=[8, 3, 224, 224])":
    max: 80.0ms
    min_relative_speed: 1.05
  "resnet50 (input_shape=[4, 3, 224, 224])":
    min_relative_speed: 1.03
  "resnet50 (input_shape=[2, 3, 224, 224])":
    min_relative_speed: 1.0
  "resnet50 (input_shape=[1, 3, 224, 224])":
    min_relative_speed: 0.95

  # * is the only wildcard. Every matching entry applies, and for one key the later entry wins.
  "swin dataloader *":
    min_relative_speed: 0.95
  "swin dataloader (num_workers=4)":
    min_relative_speed: 0.91

  # Training on two GPUs.
  "resnet50 (*, ddp, world size=2)":
    min_relative_speed: 1.2
  "resnet50 (input_shape=[16, 3, 224, 224], ddp, world size=2)":
    max: 136.3ms
    min_relative_speed: 1.15
  "resnet50 (input_shape=[8, 3, 224, 224], ddp, world size=2)":
    min_relative_speed: 1.1
