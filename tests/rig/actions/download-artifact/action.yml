name: download-artifact
description: Stands in for actions/download-artifact. Like it, it makes no folder for a lone match, and needs no match.
inputs:
  pattern:
    description: The artifacts' names.
  path:
    description: Where they go.
  run-id:
    description: The run that uploaded them.
  github-token:
    description: Not used.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PATTERN: ${{ inputs.pattern }}
        TARGET: ${{ inputs.path }}
        RUN: ${{ inputs.run-id }}
      run: |
        shopt -s nullglob
        found=("$RIG_ARTIFACTS/${RUN:-$GITHUB_RUN_ID}"/$PATTERN)
        ((${#found[@]})) || exit 0
        ((${#found[@]} > 1)) || found=("${found[0]}/.")
        mkdir -p "$TARGET"
        cp -r "${found[@]}" "$TARGET"
