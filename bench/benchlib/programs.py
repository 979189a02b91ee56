"""Programs that their own build files make, with only the compiler and its flags set."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import afl
from .apt import install_packages
from .command import Command, run, say
from .libraries import LIBRARIES, mend_dcraw, unpool_tcc
from .seeds import write_seeds
from .sources import unpack
from .workspace import AFL_FORK, REPOSITORY, Workspace

TOOLS = REPOSITORY / "build"
_FLAGS = "-O2 -g -fsanitize=address -std=gnu99 -w"
_CLANG = "clang-19"
_PACKAGES = ["bubblewrap", "bison", "ed", "flex", "gcc", "make", _CLANG, "libclang-rt-19-dev"]


@dataclass(frozen=True)
class Program:
    name: str
    package: str  # Debian's source package.
    steps: tuple[tuple[str, ...], ...]  # {cc} and {flags} stand for the compiler and its flags.
    command: tuple[str, ...]  # Its first word is relative to the source directory.
    seeds_of: str | None = None  # A library, if it is not the one of its name.
    edit: Callable[[Path], None] | None = None


_MAKE = ("make", f"-j{os.cpu_count()}")
_BINUTILS = (("./configure", "--disable-nls", "--disable-werror", "--disable-libctf",
              "--without-zstd", "--without-debuginfod",
              "--disable-cet"),  # AFL++ takes its flag for a request of CFI.
             (*_MAKE, "MAKEINFO=true", "all-bfd", "configure-binutils"),
             (*_MAKE, "-C", "binutils", "cxxfilt", "nm-new"))

PROGRAMS = {it.name: it for it in (
    Program("dasm", "dasm", ((*_MAKE, "-C", "src", "CC={cc} {flags}", "dasm"),),
            ("src/dasm", "@@", "-f3", "-llist")),
    Program("xa", "xa", ((*_MAKE, "-C", "src", "CC={cc} {flags}", "LD={cc} {flags}"),),
            ("xa", "-R", "@@")),
    # It has no build file, but make has a rule for it.
    Program("dcraw", "dcraw", (("make", "CPPFLAGS=-DNODEPS", "LDLIBS=-lm", "dcraw"),),
            ("dcraw", "-D", "-4", "-c", "@@"), edit=mend_dcraw),
    Program("tcc", "tcc", (("./configure", "--cc={cc}", "--extra-cflags={flags}",
                            "--extra-ldflags={flags}"), (*_MAKE, "CONFIG_strip=no", "tcc")),
            ("tcc", "-xc", "-c", "@@", "-o", "out.o"), edit=unpool_tcc),
    Program("bc", "bc", (("./configure",), (*_MAKE, "-C", "lib"), ("make", "-C", "bc")),
            ("bc/bc", "-q")),
    Program("fig2dev", "fig2dev", (("./configure", "--without-png"), (*_MAKE, "-C", "fig2dev")),
            ("fig2dev/fig2dev", "-L", "pict2e")),
    Program("cxxfilt", "binutils", _BINUTILS, ("binutils/cxxfilt",), "demangle"),
    Program("nm", "binutils", _BINUTILS, ("binutils/nm-new", "-C", "@@")),
)}


@dataclass(frozen=True)
class Build:
    program: Program
    source: Path

    @property
    def command(self) -> Command:
        return [self.source / self.program.command[0], *self.program.command[1:]]

    @property
    def dictionary(self) -> Path:
        """What AFL++'s compiler has extracted."""
        return self.source / "extracted.dict"


def build(workspace: Workspace, name: str, engine: str) -> Build:
    """Does nothing the second time."""
    program = PROGRAMS[name]
    made = Build(program, workspace.root / "programs" / engine / program.package)
    ready = made.source / ".ready"
    if ready.exists():
        return made
    install_packages(_PACKAGES)
    shutil.rmtree(made.source, ignore_errors=True)
    made.source.mkdir(parents=True)
    with workspace.scratch() as scratch:
        unpack(program.package, made.source, scratch)
    if program.edit:
        program.edit(made.source)
    env = {"CC": str(TOOLS / "bin/cerebro-cc"), "CEREBRO_CC": _CLANG}
    if engine == AFL_FORK:
        peer = afl.set_up(workspace)
        env = {"CC": str(peer.compiler), "AFL_LLVM_DICT2FILE": str(made.dictionary),
               **peer.compiler_env}
    env |= {"CFLAGS": _FLAGS, "ASAN_OPTIONS": "detect_leaks=0"}  # For the build's own tools.
    for step in program.steps:
        run([word.format(cc=env["CC"], flags=_FLAGS) for word in step], env=env, cwd=made.source)
    ready.touch()
    say(f"Built {program.package} for {engine}")
    return made


def seeds(workspace: Workspace, name: str) -> Path:
    library = LIBRARIES.get(PROGRAMS[name].seeds_of or name)
    if library:
        write_seeds(workspace, library)
        return workspace.seeds(library.name)
    folder = workspace.seeds(name)
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / "a.c").write_text("int n = 1; int puts(); int f() { return puts(\"a\") + n; }\n")
        run(["gcc", "-Os", "-c", "a.c"], cwd=folder)
        (folder / "a.c").unlink()
    return folder


def copy_tools(store: Path) -> Path:
    """Returns a copy of cerebro-run with its library, which a rebuild leaves alone."""
    copy = store / "tools"
    if not copy.exists():
        (copy / "bin").mkdir(parents=True)
        for name in ("bin/cerebro-run", "libcerebro_run.so"):
            shutil.copy(TOOLS / name, copy / name)
    return copy


def confined(command: Command, readable: list[Path], directory: Path) -> Command:
    """Runs it in `directory`, with no other files than the system's and those, and no network."""
    words: list[str | Path] = ["bwrap", "--unshare-all", "--die-with-parent", "--proc", "/proc",
                               "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/run"]
    for path in (*map(Path, ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/sys")),
                 *readable):
        words += ["--ro-bind-try", path, path]
    return [*words, "--bind", directory, directory, "--chdir", "/run", *command]
