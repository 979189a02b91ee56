#!/usr/bin/env bash
# Compiles with the flags of cargo-fuzz, and links $CUSTOM_LIBFUZZER_PATH as its
# crate libfuzzer-sys does.
set -euo pipefail

name=$(basename "$CUSTOM_LIBFUZZER_PATH" .a)
rustc -O -g --edition 2021 --cfg fuzzing -Cpanic=abort -Ccodegen-units=1 \
  -Cpasses=sancov-module \
  -Cllvm-args=-sanitizer-coverage-level=4 \
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
  -Cllvm-args=-sanitizer-coverage-pc-table \
  -Cllvm-args=-sanitizer-coverage-trace-compares \
  -L "native=$(dirname "$CUSTOM_LIBFUZZER_PATH")" -l "static=${name#lib}" \
  fuzzer.rs -o "$OUT/fuzzer"
