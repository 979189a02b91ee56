"""The benchmark targets. Each has a harness of its name in bench/harness."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .command import run
from .workspace import BENCH


@dataclass(frozen=True)
class Library:
    name: str
    source_package: str | None = None  # Debian source package to unpack.
    packages: tuple[str, ...] = ()  # Debian packages to install.
    prepare: Callable[[Path], None] | None = None  # Run once in the source directory.
    sources: tuple[str, ...] = ()  # Patterns, relative to the source directory.
    excluded: tuple[str, ...] = ()
    includes: tuple[str, ...] = (".",)
    defines: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    # Fixed-work runs until libFuzzer's speed is steady; more features take longer.
    warm_up_runs: int = 1000

    @property
    def harness(self) -> Path:
        return BENCH / "harness" / f"{self.name}.c"

    def source_files(self, directory: Path) -> list[Path]:
        """The files to compile, the harness last."""
        found = {file for pattern in self.sources for file in directory.glob(pattern)}
        return [*sorted(file for file in found if file.name not in self.excluded), self.harness]


def _amalgamate_sqlite(directory: Path) -> None:
    run(["./configure", "--disable-tcl"], cwd=directory)
    run(["make", "sqlite3.c"], cwd=directory)


def _configure_libpng(directory: Path) -> None:
    shutil.copy(directory / "scripts/pnglibconf.h.prebuilt", directory / "pnglibconf.h")


def _copy_stb_image(directory: Path) -> None:
    # Left in place it would be a system header, which source analysis skips.
    shutil.copy("/usr/include/stb/stb_image.h", directory)


LIBRARIES = {library.name: library for library in (
    Library("sqlite", "sqlite3", packages=("tcl", "make", "gcc"), prepare=_amalgamate_sqlite,
            sources=("sqlite3.c",), warm_up_runs=10_000,
            defines=("SQLITE_THREADSAFE=0", "SQLITE_OMIT_LOAD_EXTENSION", "SQLITE_TEMP_STORE=3",
                     "SQLITE_PRINTF_PRECISION_LIMIT=1000")),
    Library("libpng", "libpng1.6", packages=("zlib1g-dev",), prepare=_configure_libpng,
            sources=("png*.c",), excluded=("pngtest.c",), link_flags=("-lz",)),
    Library("demangle", "libiberty", sources=("libiberty/cp-demangle.c",), includes=("include",),
            defines=("HAVE_STDLIB_H", "HAVE_STRING_H", "HAVE_LIMITS_H", "HAVE_ALLOCA_H")),
    Library("mujs", "mujs", sources=("one.c",)),
    Library("zydis", "zydis", packages=("libzycore-dev",), sources=("src/*.c",),
            excluded=("Encoder.c", "EncoderData.c"), includes=("include", "src"),
            defines=("ZYDIS_STATIC_BUILD", "ZYDIS_DISABLE_ENCODER"), link_flags=("-lZycore",)),
    Library("stb_image", packages=("libstb-dev",), prepare=_copy_stb_image),
)}

EMPTY = Library("empty")
