# For .github/workflows/. The runner is the machine under test, with walprobe installed.
name: Qualify the WAL disk
"on": workflow_dispatch
permissions:
  contents: read
jobs:
  qualify:
    runs-on: [self-hosted, database]
    steps:
      - uses: actions/checkout@v4
      - name: Measure and check
        run: >
          walprobe run /srv/pg/wal --policy policy.json
          --output report.json --output report.html --output report.md
      - name: Show the summary
        if: always()
        run: cat report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: walprobe
          path: report.*
