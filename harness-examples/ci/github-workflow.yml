# Copy to .github/workflows/fuzz.yml, and fill in the two steps that say so.
name: Fuzz
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"
permissions:
  actions: read  # For the SARIF upload, in a private repository.
  contents: read
  security-events: write
jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
      - name: Install Cerebro
        # Yours: the package that docs/building.md makes.
        run: sudo apt-get install -y clang llvm ./third_party/cerebro.deb
      - name: Build the fuzzers
        # Yours: a script that builds the checkout's fuzzers into the folder that it is given.
        # A pull request is checked out merged into its base, which is the first parent.
        run: |
          fuzz/build.sh "$RUNNER_TEMP/fuzzers"
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            git worktree add "$RUNNER_TEMP/base" HEAD^1
            (cd "$RUNNER_TEMP/base" && git submodule update --init --recursive &&
              fuzz/build.sh "$RUNNER_TEMP/base-fuzzers") &&
              echo "BASE_FUZZERS=$RUNNER_TEMP/base-fuzzers" >> "$GITHUB_ENV" ||
              echo "::warning::The base does not build, so nothing is compared with it."
            echo "BASE=HEAD^1" >> "$GITHUB_ENV"
          fi
      - uses: actions/cache/restore@v4
        with:
          path: .cerebro-state
          key: cerebro-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: cerebro-
      - name: Fuzz
        run: >
          cerebro-ci --base "$BASE" --base-fuzzers "$BASE_FUZZERS" --seconds 300
          --fuzzers "$RUNNER_TEMP/fuzzers"
      - name: Show the summary
        if: always() && hashFiles('cerebro-out/summary.md') != ''
        run: cat cerebro-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: github/codeql-action/upload-sarif@v4
        if: always() && hashFiles('cerebro-out/results.sarif') != ''
        continue-on-error: true  # Code scanning may be off, and a fork's token cannot write.
        with:
          sarif_file: cerebro-out/results.sarif
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: cerebro
          path: |
            cerebro-out
            !cerebro-out/runs/*/seeds
      - uses: actions/cache/save@v4
        if: always() && github.event_name != 'pull_request'
        with:
          path: .cerebro-state
          key: cerebro-${{ github.run_id }}-${{ github.run_attempt }}
