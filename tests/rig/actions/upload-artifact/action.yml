name: upload-artifact
description: Stands in for actions/upload-artifact, with a folder for each run.
inputs:
  name:
    description: The artifact's name.
  path:
    description: A file, or a folder whose contents are stored.
  overwrite:
    description: Taken to be true.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        SOURCE: ${{ inputs.path }}
      run: |
        mkdir -p "$RIG_ARTIFACTS/$GITHUB_RUN_ID/$NAME"
        [[ ! -d $SOURCE ]] || SOURCE=$SOURCE/.
        cp -r "$SOURCE" "$RIG_ARTIFACTS/$GITHUB_RUN_ID/$NAME"
