# Copy to .github/workflows/fuzz.yml, and fill in the two steps that say so.
name: Fuzz
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: read
  security-events: write
jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install Cerebro
        # Yours: the package that docs/building.md makes.
        run: sudo apt-get install -y clang llvm ./third_party/cerebro.deb
      - name: Build the fuzzer
        # Yours.
        run: cerebro-cc -g -O1 -fsanitize=fuzzer,address fuzz/harness.c src/*.c -o fuzzer
      - uses: actions/cache/restore@v4
        with:
          path: .cerebro-state
          key: cerebro-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: cerebro-
      - name: Fuzz
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: cerebro-ci --base "$BASE" --seconds 300 ./fuzzer
      - name: Show the summary
        if: always() && hashFiles('cerebro-out/summary.md') != ''
        run: cat cerebro-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: github/codeql-action/upload-sarif@v4
        if: always() && hashFiles('cerebro-out/results.sarif') != ''
        continue-on-error: true  # Code scanning may be off.
        with:
          sarif_file: cerebro-out/results.sarif
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: cerebro
          path: |
            cerebro-out
            !cerebro-out/run/seeds
      - uses: actions/cache/save@v4
        if: always() && github.event_name != 'pull_request'
        with:
          path: .cerebro-state
          key: cerebro-${{ github.run_id }}-${{ github.run_attempt }}
