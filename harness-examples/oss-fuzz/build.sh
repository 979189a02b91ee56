#!/bin/bash -eu
# An OSS-Fuzz build script. Nothing in it is specific to Cerebro: the engine is
# whatever $LIB_FUZZING_ENGINE names. See docs/oss-fuzz.md.

# The flags are lists of words.
# shellcheck disable=SC2086
$CC $CFLAGS -c query.c -o "$WORK/query.o"
# shellcheck disable=SC2086
$CXX $CXXFLAGS query_fuzzer.cc "$WORK/query.o" $LIB_FUZZING_ENGINE \
  -o "$OUT/query_fuzzer"
cp query_fuzzer.dict "$OUT/"
