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
    excluded: tuple[str, ...] = ()  # Patterns for file names.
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
        kept = (file for file in found if not any(map(file.match, self.excluded)))
        return [*sorted(kept), self.harness]


def _amalgamate_sqlite(directory: Path) -> None:
    run(["./configure", "--disable-tcl"], cwd=directory)
    run(["make", "sqlite3.c"], cwd=directory)


def _configure_libpng(directory: Path) -> None:
    shutil.copy(directory / "scripts/pnglibconf.h.prebuilt", directory / "pnglibconf.h")


def _copy_stb_image(directory: Path) -> None:
    # Left in place it would be a system header, which source analysis skips.
    shutil.copy("/usr/include/stb/stb_image.h", directory)


def _configure_libxml2(directory: Path) -> None:
    without = ("python", "zlib", "lzma", "iconv", "threads", "http", "ftp", "catalog", "modules")
    run(["./configure", *(f"--without-{part}" for part in without)], cwd=directory)


def _configure_pcre2(directory: Path) -> None:
    for name in ("config.h.generic", "pcre2.h.generic", "pcre2_chartables.c.dist"):
        shutil.copy(directory / "src" / name, (directory / "src" / name).with_suffix(""))


def _configure_libjpeg(directory: Path) -> None:
    run(["cmake", "-B", "configured", "-DWITH_SIMD=OFF"], cwd=directory)


def _configure_libtiff(directory: Path) -> None:
    codecs = ("zlib", "libdeflate", "jpeg", "old-jpeg", "jbig", "lerc", "lzma", "zstd", "webp")
    run(["cmake", "-B", "configured", *(f"-D{codec}=OFF" for codec in codecs),
         *(f"-Dtiff-{part}=OFF" for part in ("tools", "tests", "contrib", "docs"))], cwd=directory)


# The published goals are set on these.
_MAIN = (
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
)

# These show whether a gain on the main ones carries over.
_SECOND = (
    Library("libxml2", "libxml2", packages=("make", "gcc"), prepare=_configure_libxml2,
            sources=("[a-z]*.c", "SAX*.c", "HTML*.c"), includes=(".", "include"),
            excluded=("test*", "run*", "trio*", "xmllint.c", "xmlcatalog.c")),
    Library("pcre2", "pcre2", prepare=_configure_pcre2, sources=("src/pcre2_*.c",),
            excluded=("*_jit_m*", "*_jit_test.c", "*_dftables.c", "*_fuzzsupport.c",
                      "*_printint.c", "*_ucptables.c"), includes=("src",),
            defines=("HAVE_CONFIG_H", "PCRE2_CODE_UNIT_WIDTH=8", "SUPPORT_UNICODE")),
    Library("libjpeg", "libjpeg-turbo", packages=("cmake", "make", "gcc"),
            prepare=_configure_libjpeg, includes=(".", "configured"),
            sources=("jd*.c", "jidct*.c", "jquant?.c", "jaricom.c", "jcomapi.c", "jerror.c",
                     "jmem*.c", "jsimd_none.c", "jutils.c"),
            excluded=("*565.c", "*ext.c", "*-tj.c")),
    Library("lcms", "lcms2", sources=("src/*.c",), includes=("include",)),
    Library("libtiff", "tiff", packages=("cmake", "make", "g++"), prepare=_configure_libtiff,
            sources=("libtiff/tif_*.c",), excluded=("tif_win32.c",),
            includes=("libtiff", "configured/libtiff")),
)

LIBRARIES = {library.name: library for library in (*_MAIN, *_SECOND)}
LIBRARY_SETS = {"main": [library.name for library in _MAIN],
                "second": [library.name for library in _SECOND]}

EMPTY = Library("empty")
