name: gate

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base branch as its first parent
          persist-credentials: false

      # Status 3, undecided, warns; every other failure fails.
      - name: Gate against the base branch
        run: |
          status=0
          scripts/gate HEAD^1 --backend avx2 \
            --json gate.json --output gate.md --output gate.xml --output gate.html || status=$?
          if [ "$status" = 3 ]; then
            echo "::warning::The gate could not decide every case"
          else
            exit "$status"
          fi

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >>"$GITHUB_STEP_SUMMARY"

      # A fork's token cannot write comments.
      - name: Post the summary, or update the earlier one
        if: ${{ !cancelled() && hashFiles('gate.md') != '' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file gate.md --edit-last --create-if-none

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.*
