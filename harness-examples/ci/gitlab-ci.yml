# Copy into .gitlab-ci.yml, and fill in the two lines that say so. Merge requests
# see the default branch's cache only if the project's CI/CD setting "Use separate
# caches for protected branches" is off.
fuzz:
  image: debian:12
  variables:
    GIT_DEPTH: "0"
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
    # Yours.
    - cerebro-cc -g -O1 -fsanitize=fuzzer,address fuzz/harness.c src/*.c -o fuzzer
    - cerebro-ci --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --seconds 300 ./fuzzer
  artifacts:
    when: always
    expose_as: Fuzzing
    paths: [cerebro-out/]
    exclude: [cerebro-out/run/seeds/*]
