# Copy into .gitlab-ci.yml, and fill in the two lines that say so. Merge requests
# see the default branch's cache only if the project's CI/CD setting "Use separate
# caches for protected branches" is off.
fuzz:
  image: debian:12
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        CACHE_POLICY: pull
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        CACHE_POLICY: pull-push
  cache:
    key: cerebro
    paths: [.cerebro-state]
    policy: $CACHE_POLICY
    when: always
  script:
    # Yours: the package that docs/building.md makes.
    - apt-get update && apt-get install -y clang libclang-rt-dev llvm git ./third_party/cerebro.deb
    # Yours: a script that builds the checkout's fuzzers into the folder that it is given.
    - fuzz/build.sh /tmp/fuzzers
    # A merged results pipeline has the first variable, and any merge request's the second.
    - BASE=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - |
      if [ -n "$BASE" ]; then
        git worktree add --force /tmp/base "$BASE"
        (cd /tmp/base && git submodule update --init --recursive &&
          fuzz/build.sh /tmp/base-fuzzers) && BASE_FUZZERS=/tmp/base-fuzzers ||
          echo "The base does not build, so nothing is compared with it."
      fi
    - cerebro-ci --base "$BASE" --base-fuzzers "$BASE_FUZZERS" --seconds 300 --fuzzers /tmp/fuzzers
  artifacts:
    when: always
    expose_as: Fuzzing
    paths: [cerebro-out/]
    exclude: [cerebro-out/runs/*/seeds/*]
