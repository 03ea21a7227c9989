# A weekly live date. Setting it up is described in docs/validation.md.
name: Weekly robots.txt
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: write
# Two runs at once would each save a history without the other's date.
concurrency: robots-replay-history
defaults:
  run:
    shell: bash
jobs:
  live:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci

      - name: Restore the history, or stop
        id: restore
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          latest=$(gh release view history --json assets \
            --jq '[.assets[] | select(.state == "uploaded") | .name | select(startswith("history-"))] | max // ""')
          if [ -z "$latest" ]; then
            echo '::error::The release "history" holds no history. Restore it: a new one would lack every earlier date.'
            exit 1
          fi
          gh release download history --pattern "$latest" --output - | tar -xz
          # This fails if the cache is damaged or holds nothing for the cohort.
          node dist/cli/main.cjs report --config study.json --aggregate-only --quiet

      - name: Collect
        run: node dist/cli/main.cjs live --config study.json

      # Also after a failure, so that another run on the same day can resume.
      - name: Save the history
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          shopt -s nullglob
          asset="history-$(date -u +%Y%m%dT%H%M%S).tar.gz"
          tar -czf "$asset" cache cohort/tranco-*
          gh release upload history "$asset"

      - name: Report
        run: node dist/cli/main.cjs report --config study.json --aggregate-only
      - uses: actions/upload-artifact@v5
        with:
          name: report
          path: out
