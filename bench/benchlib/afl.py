"""Sets up Debian 14's AFL++ in the work directory.

Debian 12's is 4.04c, from before AFL++ renewed its mutators and its choice of seeds. The newer
programs need a newer C library and the Clang that their plug-ins were built for, so those are
unpacked beside them. The fuzzers they build use the system's C library.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from .apt import index_targets, install_packages, private_apt, release_entries, upstream_version
from .command import run, say
from .workspace import Workspace

_RELEASE = "forky"
_LLVM = 21
_UNPACKED = ("afl++", f"clang-{_LLVM}", f"libllvm{_LLVM}", f"libclang-cpp{_LLVM}",
             f"libclang-common-{_LLVM}-dev", f"libclang-rt-{_LLVM}-dev", "libc6", "libstdc++6",
             "libgcc-s1", "libpython3.14", "libexpat1", "libxml2-16", "libz3-4", "libedit2",
             "libffi8", "libzstd1", "zlib1g")
# What C23's headers call these; Debian 12's C library has only the plain names.
_C23_FUNCTIONS = ("strtol", "strtoul")


@dataclass(frozen=True)
class Afl:
    root: Path

    @classmethod
    def of(cls, workspace: Workspace) -> "Afl":
        return cls(workspace.root / f"afl-{_RELEASE}")

    @property
    def fuzz(self) -> Path:
        return self.root / "usr/bin/afl-fuzz"

    @property
    def compiler(self) -> Path:
        return self.root / "usr/bin/afl-clang-fast"

    @property
    def driver(self) -> Path:
        return self.root / "usr/lib/afl/libAFLDriver.a"

    @property
    def compiler_env(self) -> dict[str, str]:
        return {"AFL_QUIET": "1", "AFL_PATH": str(self.driver.parent), "AFL_CC": str(self.clang)}

    @property
    def version(self) -> str:
        return self.version_file.read_text()

    @property
    def clang(self) -> Path:
        return self.root / f"usr/lib/llvm-{_LLVM}/bin/clang"

    @property
    def version_file(self) -> Path:
        return self.root / "version"


def _bind_to_own_libraries(afl: Afl, program: Path) -> None:
    loader = next(afl.root.glob("usr/lib/*/ld-linux*.so.*"))
    run(["patchelf", "--set-interpreter", loader, program])
    run(["patchelf", "--force-rpath", "--set-rpath", loader.parent, program])


def set_up(workspace: Workspace) -> Afl:
    """Does nothing the second time, but for installing what the system lacks."""
    afl = Afl.of(workspace)
    install_packages(["binutils", "patchelf"])
    if afl.version_file.exists():
        return afl
    shutil.rmtree(afl.root, ignore_errors=True)
    with workspace.scratch() as scratch:
        apt = private_apt(scratch / "apt", release_entries(index_targets(), _RELEASE))
        run([*apt, "download", *_UNPACKED], cwd=scratch)
        for package in scratch.glob("*.deb"):
            run(["dpkg-deb", "--extract", package, afl.root])
        version = run(["dpkg-deb", "--field", next(scratch.glob("afl++_*.deb")), "Version"])

    for program in (afl.fuzz, afl.compiler.resolve(), afl.clang):
        _bind_to_own_libraries(afl, program)
    # A library with a run path of its own ignores the program's.
    for name in ("libLLVM", "libclang-cpp"):
        run(["patchelf", "--remove-rpath", next(afl.root.glob(f"usr/lib/*/{name}.so.{_LLVM}.*"))])
    run(["objcopy", *(f"--redefine-sym=__isoc23_{name}={name}" for name in _C23_FUNCTIONS),
         afl.driver.with_name("afl-compiler-rt.o")])
    afl.version_file.write_text(upstream_version(version))
    say(f"Unpacked AFL++ {afl.version}")
    return afl
