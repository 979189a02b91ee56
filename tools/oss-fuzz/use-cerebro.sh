#!/usr/bin/env bash
# For the top of an OSS-Fuzz build.sh, with libcerebro_engine.a beside this file:
#
#   source "$SRC/cerebro/use-cerebro.sh"
#
# It takes libFuzzer's place, and changes no other build.

cerebro_archive=$(realpath -m "$(dirname "${BASH_SOURCE[0]}")/libcerebro_engine.a")

if [[ ${FUZZING_ENGINE:-libfuzzer} != libfuzzer ]]; then
  echo "Cerebro is not used: the engine is $FUZZING_ENGINE."
elif [[ ! ${FUZZING_LANGUAGE:-c++} =~ ^(c|c\+\+|go|rust)$ ]]; then
  echo "Cerebro is not used: the language is $FUZZING_LANGUAGE."
elif [[ ${ARCHITECTURE:-x86_64} == i386 ]]; then
  echo "Cerebro is not used: the architecture is i386."
elif [[ ! -f $cerebro_archive ]]; then
  echo "$cerebro_archive is missing; copy it there in the Dockerfile." >&2
  return 1
elif [[ $(LC_ALL=C readelf --file-header "$cerebro_archive" | tr - _ | tr '[:upper:]' '[:lower:]') \
  != *"${ARCHITECTURE:-x86_64}"* ]]; then
  echo "Cerebro is not used: its archive was not built for ${ARCHITECTURE:-x86_64}."
else
  export LIB_FUZZING_ENGINE=$cerebro_archive
  # Some builds link the image's copy by its name, as -lFuzzingEngine.
  [[ -z ${LIB_FUZZING_ENGINE_DEPRECATED-} ]] ||
    cp --remove-destination "$cerebro_archive" "$LIB_FUZZING_ENGINE_DEPRECATED"
  # For Rust's libfuzzer-sys.
  export CUSTOM_LIBFUZZER_PATH=$cerebro_archive CUSTOM_LIBFUZZER_STD_CXX=none
fi
