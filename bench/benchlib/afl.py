"""Sets up Debian 13's AFL++ in the work directory.

Debian 12's is 4.04c, from before AFL++ renewed its mutators and its choice of seeds. The newer
programs need a newer C library, so that is unpacked beside them and they are pointed at it. The
fuzzers they build use the system's.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from .apt import index_targets, install_packages, private_apt, release_entries, upstream_version
from .command import run, say
from .workspace import Workspace

_RELEASE = "trixie"
_UNPACKED = ("afl++", "libc6", "libstdc++6", "libgcc-s1", "libpython3.13", "libexpat1")
_LLVM = Path("/usr/lib/llvm-19")  # The one that its compiler plug-ins were built for.


@dataclass(frozen=True)
class Afl:
    root: Path

    @classmethod
    def of(cls, workspace: Workspace) -> "Afl":
        return cls(workspace.root / "afl")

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
        return self.root / "llvm/bin/clang"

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
    install_packages(["clang-19", "libclang-rt-19-dev", "patchelf"])
    if afl.version_file.exists():
        return afl
    shutil.rmtree(afl.root, ignore_errors=True)
    with workspace.scratch() as scratch:
        apt = private_apt(scratch / "apt", release_entries(index_targets(), _RELEASE))
        run([*apt, "download", *_UNPACKED], cwd=scratch)
        for package in scratch.glob("*.deb"):
            run(["dpkg-deb", "--extract", package, afl.root])
        version = run(["dpkg-deb", "--field", next(scratch.glob("afl++_*.deb")), "Version"])

    # Clang loads the plug-ins, so a copy of it needs the newer libraries too.
    afl.clang.parent.mkdir(parents=True)
    shutil.copy(_LLVM / "bin/clang", afl.clang)
    (afl.root / "llvm/lib").symlink_to(_LLVM / "lib")
    for program in (afl.fuzz, afl.compiler.resolve(), afl.clang):
        _bind_to_own_libraries(afl, program)
    afl.version_file.write_text(upstream_version(version))
    say(f"Unpacked AFL++ {afl.version}")
    return afl
