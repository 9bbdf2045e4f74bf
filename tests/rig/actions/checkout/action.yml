name: checkout
description: Stands in for actions/checkout, as it leaves a workspace. One commit, and no stored credentials.
inputs:
  ref:
    description: Left out, the event's commit.
  persist-credentials:
    description: Taken to be false.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TOKEN: ${{ github.token }}
        REF: ${{ inputs.ref }}
      run: |
        git init --quiet --initial-branch=none
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        git -c "http.extraheader=Authorization: token $TOKEN" fetch --quiet --depth=1 origin "${REF:-$GITHUB_SHA}"
        git checkout --quiet --detach FETCH_HEAD
