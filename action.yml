name: speed-gate
description: Keeps slow pull requests from merging, without crying wolf.
branding:
  icon: activity
  color: green

inputs:
  results:
    description: The files that the benchmarks wrote, as paths or globs, one a line.
  run:
    description: The command that runs the benchmarks. With it, the gate measures again before it blocks.
  time:
    description: In place of `run`, commands whose wall time and peak memory the gate measures itself, one a line.
  retries:
    description: How often `run` may be started again. Left out, as often as the way of measuring needs.
  timeout:
    description: The seconds that one attempt of `run` may take.
  against:
    description: "`base`, or any ref: `run` measures it too, in turns with the change."
  setup:
    description: The command that builds each tree that is measured.
  max-time:
    description: The seconds that all measuring against the base may take.
  method:
    description: "`lockstep`, `together` or `alternating`. Left out, the best one that is safe."
  profile:
    description: Whether to name the functions that made the blocking cases slower.
    default: "false"
  pass-env:
    description: The names of withheld variables that `run` and `setup` may see all the same.
  working-directory:
    description: The project's folder, where commands start and relative paths count from.
  thresholds:
    description: The file of limits and settings. Left out, thresholds.yaml if there is one.
  format:
    description: The format of the results. Left out, it is detected.
  suite:
    description: The suite's name. Each suite has its own history and comment.
  machine:
    description: The machine's name. Left out, the harness or the runner's CPU names it.
  history:
    description: Where the history is kept, as `git:BRANCH` or a folder.
    default: git:speed-history
  record-pull-requests:
    description: Whether a pull request's last run joins the history once it has merged.
    default: "false"
  report:
    description: A folder for the HTML report.
  alert:
    description: Where a confirmed slowdown of a recorded branch is reported, `pull-request` or `issue`.
  bisect:
    description: Whether an alert searches for the commit that caused the slowdown.
    default: "false"
  mode:
    description: "`auto`, `check`, `record`, `ci-failed`, `publish` or `bisect`."
    default: auto
  good:
    description: "For `mode: bisect`, a ref that is fast."
  bad:
    description: "For `mode: bisect`, a later ref that is slow. Left out, the commit that is checked out."
  advisory:
    description: Whether to comment only, and never block.
    default: "false"
  skip:
    description: Whether the benchmarks were skipped on purpose, so that there is nothing to judge.
    default: "false"
  shard:
    description: This job's name in a matrix. Its results are saved for the job that sets `shards`.
  shards:
    description: The names of all the shards to gather from `results`.
  label:
    description: The label that comes off when the gate fails.
    default: automerge
  accept-label:
    description: The label that accepts an intended slowdown, or what could not be checked.
    default: accept-slowdown
  comment:
    description: "`edit` keeps one comment for each suite; `new` posts one for each run; `problems` is silent on a clean pass."
    default: edit
  notice:
    description: The comment that says that the label came off. `{job}` and `{label}` are filled in.
    default: "CI failed when running job: {job}. PR label {label} has been removed"
  job-name:
    description: The name that the notice gives this job. Left out, the job's id.
  token:
    description: The token for the API and for the history branch.
    default: ${{ github.token }}

outputs:
  outcome:
    description: "`pass`, `regression`, `broken` or `skipped`."
    value: ${{ steps.gate.outputs.outcome }}
  verdict:
    description: The path of the verdict as JSON.
    value: ${{ steps.gate.outputs.verdict }}
  shard-file:
    description: The path of the file that a job with `shard` saved.
    value: ${{ steps.gate.outputs.shard-file }}

runs:
  using: composite
  steps:
    - name: Set up speed-gate
      id: setup
      shell: bash
      run: |
        python=$("$BASH" "$GITHUB_ACTION_PATH/gate/ci/setup.sh" "$RUNNER_TEMP")
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - name: Run speed-gate
      id: gate
      shell: bash
      # -I keeps the project's own gate/ folder and PYTHONPATH out; exec lets a cancellation reach Python.
      run: exec "$SPEED_GATE_PYTHON" -I -X utf8 -m gate action
      env:
        SPEED_GATE_PYTHON: ${{ steps.setup.outputs.python }}
        SPEED_GATE_JOB_STATUS: ${{ job.status }}
        SPEED_GATE_MATRIX: ${{ toJSON(matrix) }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_TIME: ${{ inputs.time }}
        INPUT_RETRIES: ${{ inputs.retries }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_MAX_TIME: ${{ inputs.max-time }}
        INPUT_METHOD: ${{ inputs.method }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_PASS_ENV: ${{ inputs.pass-env }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_ALERT: ${{ inputs.alert }}
        INPUT_BISECT: ${{ inputs.bisect }}
        INPUT_GOOD: ${{ inputs.good }}
        INPUT_BAD: ${{ inputs.bad }}
        INPUT_THRESHOLDS: ${{ inputs.thresholds }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_MACHINE: ${{ inputs.machine }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_RECORD_PULL_REQUESTS: ${{ inputs.record-pull-requests }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ADVISORY: ${{ inputs.advisory }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NOTICE: ${{ inputs.notice }}
        INPUT_JOB_NAME: ${{ inputs.job-name }}
        INPUT_TOKEN: ${{ inputs.token }}
