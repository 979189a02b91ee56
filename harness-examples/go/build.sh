#!/usr/bin/env bash
# LIB_FUZZING_ENGINE is the path of libcerebro_engine.a. To instrument every
# package, write -gcflags=all=-d=libfuzzer.
set -euo pipefail

go build -buildmode=c-archive -tags=libfuzzer -gcflags=-d=libfuzzer \
  -o "$OUT/fuzzer.a" fuzzer.go
clang -fsanitize=fuzzer-no-link "$LIB_FUZZING_ENGINE" "$OUT/fuzzer.a" \
  -o "$OUT/fuzzer"
