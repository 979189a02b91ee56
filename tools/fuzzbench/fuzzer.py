"""Cerebro as a fuzzer of FuzzBench. This folder goes to its fuzzers/cerebro."""

import os
import subprocess
from pathlib import Path

from fuzzers import utils

ARCHIVE = "/usr/lib/libcerebro_engine.a"


def build() -> None:
    """Builds the benchmark with the instrumentation that libFuzzer gets."""
    for name in ("CFLAGS", "CXXFLAGS"):
        utils.append_flags(name, ["-fsanitize=fuzzer-no-link"])
    os.environ.update(CC="clang", CXX="clang++", FUZZER_LIB=ARCHIVE)
    utils.build_benchmark()


def fuzz(input_corpus: str, output_corpus: str, target_binary: str) -> None:
    """Fuzzes on one core until it is ended, and goes on past each finding."""
    corpus, crashes = (Path(output_corpus, name) for name in ("corpus", "crashes"))
    for folder in (corpus, crashes):
        folder.mkdir(parents=True, exist_ok=True)
    flags = ["-keep_going=1", "-detect_leaks=0", "-close_fd_mask=3", "-print_final_stats=1",
             f"-artifact_prefix={crashes}/"]
    dictionary = utils.get_dictionary_path(target_binary)
    if dictionary:
        flags.append(f"-dict={dictionary}")
    subprocess.run([target_binary, *flags, str(corpus), input_corpus], check=True)
