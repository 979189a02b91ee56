"""The benchmark targets. Each but a program has a harness of its name in bench/harness."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .command import BenchError, run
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
    # False where FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION would turn its checks off.
    fuzzing_mode: bool = True
    variant_of: str | None = None  # The library whose harness and seeds it has.
    has_faults: bool = False  # It is a copy that planting.py has made.
    boxed: bool = False  # It runs in bench/harness/box.
    arguments: tuple[str, ...] = ()  # For its main(), if it is a program.
    flags: tuple[str, ...] = ()  # For the compiler.

    @property
    def harness(self) -> Path:
        name = "program" if self.arguments else self.variant_of or self.name
        return next(BENCH.glob(f"harness/{name}.c*"))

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


def _configure_libzip(directory: Path) -> None:
    features = ("COMMONCRYPTO", "GNUTLS", "MBEDTLS", "OPENSSL", "BZIP2", "LZMA", "ZSTD")
    run(["cmake", "-B", "configured", *(f"-DENABLE_{feature}=OFF" for feature in features),
         *(f"-DBUILD_{part}=OFF" for part in ("TOOLS", "REGRESS", "EXAMPLES", "DOC"))],
        cwd=directory)


def _configure_libtasn1(directory: Path) -> None:
    run(["./configure", "--disable-doc"], cwd=directory)
    run(["make", "-C", "lib/gl"], cwd=directory)  # It generates headers.


def _configure_libyaml(directory: Path) -> None:
    run(["cmake", "-B", "configured", "-DBUILD_TESTING=OFF"], cwd=directory)


def _configure_libexif(directory: Path) -> None:
    run(["autoreconf", "--install", "--force"], cwd=directory)
    run(["./configure", "--disable-nls", "--disable-docs"], cwd=directory)


def _configure_libpcap(directory: Path) -> None:
    run(["./configure", "--with-pcap=null", "--without-libnl", "--disable-dbus", "--disable-rdma",
         "--disable-usb", "--disable-bluetooth", "--disable-netmap"], cwd=directory)
    run(["make", "grammar.c", "scanner.c"], cwd=directory)


_LIBPNG = Library("libpng", "libpng1.6", packages=("zlib1g-dev",), prepare=_configure_libpng,
                  sources=("png*.c",), excluded=("pngtest.c",), link_flags=("-lz",))

# The published goals are set on these.
_MAIN = (
    Library("sqlite", "sqlite3", packages=("tcl", "make", "gcc"), prepare=_amalgamate_sqlite,
            sources=("sqlite3.c",), warm_up_runs=10_000,
            defines=("SQLITE_THREADSAFE=0", "SQLITE_OMIT_LOAD_EXTENSION", "SQLITE_TEMP_STORE=3",
                     "SQLITE_PRINTF_PRECISION_LIMIT=1000")),
    _LIBPNG,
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

# Formats with lengths, checksums and compressed streams, all of them checked.
_CONTAINERS = (
    replace(_LIBPNG, name="libpng_checked", variant_of="libpng", defines=("CHECKS_SUMS",),
            fuzzing_mode=False),
    Library("libzip", "libzip", packages=("cmake", "make", "gcc", "zlib1g-dev"),
            prepare=_configure_libzip, sources=("lib/*.c", "configured/*.c"),
            excluded=("*win32*", "*winzip*", "*crypto*", "*bzip2*", "*_xz.c", "*zstd*", "*uwp*"),
            includes=("lib", "configured"), link_flags=("-lz",), fuzzing_mode=False),
    Library("flac", "flac", includes=("include", "src/libFLAC/include"), fuzzing_mode=False,
            sources=tuple(f"src/libFLAC/{name}.c" for name in (
                "bitmath", "bitreader", "cpu", "crc", "fixed", "format", "lpc", "md5", "memory",
                "stream_decoder")),
            defines=("FLAC__HAS_OGG=0", "FLAC__NO_ASM", "HAVE_LROUND", "HAVE_STDINT_H", "NDEBUG",
                     'PACKAGE_VERSION="1"')),
    Library("libtasn1", "libtasn1-6", packages=("make", "gcc"), prepare=_configure_libtasn1,
            sources=("lib/*.c", "lib/gl/c-ctype.c"), defines=("HAVE_CONFIG_H", "ASN1_BUILDING"),
            includes=(".", "lib", "lib/includes", "lib/gl"), fuzzing_mode=False),
)

# For the published figure only. Nothing may be tuned on these.
_FRESH = (
    Library("libyaml", "libyaml", packages=("cmake", "make", "gcc"), prepare=_configure_libyaml,
            sources=("src/*.c",), includes=("include", "configured/include"),
            defines=("HAVE_CONFIG_H",)),
    Library("libexif", "libexif", prepare=_configure_libexif, sources=("libexif/**/*.c",),
            defines=('GETTEXT_PACKAGE="libexif"',),
            packages=("autoconf", "automake", "autopoint", "libtool", "make", "gcc")),
    Library("libzstd", "libzstd", sources=("lib/common/*.c", "lib/decompress/*.c"),
            includes=("lib",), defines=("ZSTD_DISABLE_ASM",)),
    Library("libpcap", "libpcap", packages=("bison", "flex", "make", "gcc"),
            prepare=_configure_libpcap, defines=("HAVE_CONFIG_H", "BUILDING_PCAP"),
            sources=("bpf_*.c", "etherent.c", "fmtutils.c", "gencode.c", "grammar.c",
                     "missing/strl*.c", "nametoaddr.c", "optimize.c", "pcap.c", "pcap-common.c",
                     "pcap-null.c", "pcap-u*-common.c", "pcap-util.c", "savefile.c", "scanner.c",
                     "sf-pcap*.c", "pcap-netfilter-linux.c"),
            link_flags=tuple(f"-Wl,--wrap={name}" for name in (
                "getaddrinfo", "getnetbyname_r", "getprotobyname_r", "ether_hostton"))),
)


def _edit(file: Path, old: str, new: str) -> None:
    text = file.read_text(encoding="latin-1")
    if text.count(old) != 1:
        raise BenchError(f"{file} does not have {old!r} once; its package may have changed")
    file.write_text(text.replace(old, new), encoding="latin-1")


def mend_dcraw(directory: Path) -> None:
    """It reads before an empty name, so it fails on the empty input that engines start with."""
    for name, before in (("make", "trailing spaces */"), ("model", "cp = model + strlen(model);")):
        _edit(directory / "dcraw.c", f"{before}\n  while (", f"{before}\n  while (cp > {name} && ")


def unpool_tcc(directory: Path) -> None:
    """Its own allocator hides errors from ASan."""
    _edit(directory / "tccpp.c", "#define USE_TAL\n", "\n")


def _configure_tcc(directory: Path) -> None:
    run(["./configure"], cwd=directory)
    unpool_tcc(directory)


def _configure_bc(directory: Path) -> None:
    """Each instruction costs steps, and so does a number, by the time to divide it."""
    run(["./configure"], cwd=directory)
    (directory / "bc/libmath.h").write_text("{0}\n")  # Only -l needs the real one.
    _edit(directory / "bc/execute.c", "&& !had_sigint)", "&& (BoxSpend(8), !had_sigint))")
    _edit(directory / "lib/number.c", "  temp->n_ptr = (char *) malloc (length+scale);",
          "  BoxSpend(((size_t) length + scale) * ((size_t) length + scale) / 256);"
          "  temp->n_ptr = (char *) malloc (length+scale);")


def _configure_libcaca(directory: Path) -> None:
    features = ("ENDIAN_H", "ERRNO_H", "GETTIMEOFDAY", "SYS_TIME_H", "USLEEP")
    (directory / "config.h").write_text("".join(f"#define HAVE_{name} 1\n" for name in features))


def _configure_fig2dev(directory: Path) -> None:
    run(["./configure", "--without-png", "ac_cv_header_zlib_h=no"], cwd=directory)
    _edit(directory / "config.h", "#define HAVE_ICONV 1", "")  # It loads modules from files.
    _edit(directory / "fig2dev/dev/genpict2e.c", "while (len >= pattern->d[i]) {",
          "while (BoxSpend(1), len >= pattern->d[i]) {")  # A dash may have no length.
    _edit(directory / "fig2dev/bound.c", "while (c3>=0) {", "while (BoxSpend(1), c3>=0) {")


def _old(library: Library) -> Library:
    """Boxed, and compiled as the C of its day."""
    return replace(library, boxed=True, flags=("-std=gnu99", "-w", *library.flags))


_SPENDS_STEPS = ("-include", str(BENCH / "harness/box/box.h"))  # For sources edited to do so.

# Releases with bugs of their own, scored by the crashes found.
_UNPATCHED = tuple(map(_old, (
    Library("dasm", "dasm", sources=("src/*.c",), arguments=("dasm", "input", "-f3", "-llist"),
            excluded=("fto*", "test_*", "errors.c", "util.c")),
    Library("xa", "xa", sources=("src/*.c",), arguments=("xa", "-R", "input")),
    Library("lib3ds", "lib3ds", sources=("lib3ds/*.c",)),
    Library("dcraw", "dcraw", prepare=mend_dcraw, sources=("dcraw.c",), defines=("NODEPS",),
            arguments=("dcraw", "-D", "-4", "-c", "input")),
    Library("tcc", "tcc", packages=("make", "gcc"), prepare=_configure_tcc, sources=("libtcc.c",)),
    Library("bc", "bc", packages=("ed", "flex", "make", "gcc"), prepare=_configure_bc,
            sources=("bc/*.c", "lib/number.c"), includes=(".", "bc", "h"), arguments=("bc", "-q"),
            flags=_SPENDS_STEPS),
    Library("libcaca", "libcaca", prepare=_configure_libcaca, includes=(".", "caca"),
            sources=tuple(f"caca/{name}.c" for name in (
                "attr", "box", "caca", "canvas", "charset", "codec/*", "dirty", "driver/null",
                "driver/raw", "figfont", "file", "font", "frame", "line", "string", "time",
                "transform")), defines=('PACKAGE_VERSION="1"',)),
    Library("fig2dev", "fig2dev", packages=("make", "gcc"), prepare=_configure_fig2dev,
            sources=("fig2dev/*.c", "fig2dev/dev/*.c"), excluded=("readpng.c",),
            includes=(".", "fig2dev"), defines=("HAVE_CONFIG_H", 'I18N_DATADIR="/"'),
            arguments=("fig2dev", "-L", "pict2e"), flags=_SPENDS_STEPS),
)))


def _spend_in(file: Path, head: str, steps: int) -> None:
    """Makes each call of the function with this head cost steps."""
    _edit(file, f"{head}\n{{", f"{head}\n{{ BoxSpend({steps});")


def _limit_mujs(directory: Path) -> None:
    _edit(directory / "jsrun.c", "opcode = *pc++;", "opcode = *pc++; BoxSpend(8);")
    _spend_in(directory / "jsrun.c", "jsR_hasproperty(js_State *J, js_Object *obj, "
              "const char *name)", 8)
    _spend_in(directory / "regexp.c", "Resub *out, int depth)", 4)


def _configure_jimtcl(directory: Path) -> None:
    run(["./configure", "--without-ext=default", "--utf8", "--math", "--disable-lineedit",
         "--with-ext=array,namespace,pack,regexp,tclprefix"], cwd=directory)
    run(["make", "_unicode_mapping.c"], cwd=directory)
    _spend_in(directory / "jim.c", "int Jim_EvalObj(Jim_Interp *interp, Jim_Obj *scriptObjPtr)", 64)
    _spend_in(directory / "jim.c", "Jim_Obj *Jim_NewObj(Jim_Interp *interp)", 4)
    _spend_in(directory / "jimregexp.c", "static int regmatch(regex_t *preg, int prog)", 4)


def _limit_tinyscheme(directory: Path) -> None:
    _edit(directory / "scheme.c", "op_code_info *pcd=dispatch_table+sc->op;",
          "op_code_info *pcd=dispatch_table+sc->op; BoxSpend(8);")


# Interpreters and compilers, to be raced with no seeds and with their own source trees.
_LANGUAGES = (
    _old(Library("mujs_run", "mujs", prepare=_limit_mujs, sources=("one.c",), flags=_SPENDS_STEPS)),
    _old(Library("jimtcl", "jimtcl", packages=("make", "gcc", "tcl"), prepare=_configure_jimtcl,
                 sources=("jim.c", "jimregexp.c", "utf8.c",
                          *(f"jim-{name}.c" for name in (
                              "array", "format", "namespace", "nosignal", "pack", "regexp",
                              "subcmd", "tclprefix"))),
                 defines=("USE_UTF8",), flags=_SPENDS_STEPS)),
    *(it for it in (*_MAIN, *_UNPATCHED) if it.name in ("sqlite", "bc", "tcc")),
)

# It shows whether a gain on those carries over. Nothing may be tuned on it.
_TINYSCHEME = _old(Library(
    "tinyscheme", "tinyscheme", prepare=_limit_tinyscheme, sources=("scheme.c",),
    defines=("STANDALONE=0", "USE_DL=0", "USE_MATH=1", "CELL_SEGSIZE=1000"), flags=_SPENDS_STEPS))


def _configure_lwip(directory: Path) -> None:
    options = {"NO_SYS": 1, "SYS_LIGHTWEIGHT_PROT": 0, "LWIP_SOCKET": 0, "LWIP_NETCONN": 0,
               "LWIP_ARP": 0, "LWIP_IGMP": 1, "LWIP_TCP_SACK_OUT": 1, "LWIP_TCP_TIMESTAMPS": 1,
               "MEM_ALIGNMENT": 8, "MEM_SIZE": 16000, "LWIP_RAND()": 1, "LWIP_NOASSERT": 1}
    (directory / "lwipopts.h").write_text(
        "".join(f"#define {name} {value}\n" for name, value in options.items()))
    (directory / "arch").mkdir()
    (directory / "arch/cc.h").touch()


# Its sums must come to a constant.
_LWIP = _old(Library("lwip", "lwip", prepare=_configure_lwip, includes=(".", "src/include"),
                     sources=("src/core/*.c", "src/core/ipv4/*.c")))


def _generate_messages(directory: Path) -> None:
    """The largest schema of protobuf's own benchmarks, for the code that real users link in."""
    benchmarks = directory / "benchmarks"
    schemas = sorted(benchmarks.glob("datasets/google_message3/*.proto"))
    run(["protoc", "--cpp_out=.", *(file.relative_to(benchmarks) for file in schemas)],
        cwd=benchmarks)


# For bench/scale.
PROTOBUF = Library("protobuf", "protobuf", ("protobuf-compiler",), _generate_messages,
                   sources=("src/google/protobuf/**/*.cc", "benchmarks/datasets/**/*.pb.cc"),
                   excluded=("test_*", "*_test*", "*unittest*", "testing/*", "mock_*", "main.cc",
                             "*_win32.cc", "gzip_stream.cc"),
                   includes=("src", "benchmarks"), link_flags=("-lstdc++",))

# For bench/detect.
WIDE_LIBXML2 = replace(_SECOND[0], name="libxml2_parsers", variant_of="libxml2",
                       defines=("ALL_PARSERS",))

_SETS = {"main": _MAIN, "second": _SECOND, "containers": _CONTAINERS, "fresh": _FRESH,
         "unpatched": _UNPATCHED, "languages": _LANGUAGES, "scheme": (_TINYSCHEME,),
         "packets": (_LWIP,), "large": (PROTOBUF,), "wide": (WIDE_LIBXML2,)}
LIBRARIES = {library.name: library for members in _SETS.values() for library in members}
LIBRARY_SETS = {name: [library.name for library in members] for name, members in _SETS.items()}

EMPTY = Library("empty")
