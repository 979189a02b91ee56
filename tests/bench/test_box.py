"""Builds a small program as bench/build does, and runs it in the box under ASan."""

import shutil
import tempfile
import unittest
from pathlib import Path

from benchlib import box, toolchain
from benchlib.command import BenchError, attempt
from benchlib.contestants import parse_contestant
from benchlib.libraries import Library
from benchlib.replay import Replayer
from benchlib.sites import STACK_OVERFLOW, SiteFinder
from benchlib.trials import Entry
from benchlib.workspace import LIBFUZZER, Workspace

from test_trials import CORE

# The first byte of the input picks what it does. It aborts where the box has let it down.
PROGRAM = r"""
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int runs, level = 7;
char* volatile block;
volatile size_t nine = 9;
void Overrun(void) { memset(block = malloc(8), 0, nine); }
void FreeTwice(void) { free(block = malloc(8)); free(block); }
int Recurse(volatile int depth) { return Recurse(depth + 1) + depth; }
int main(int count, char** words) {
  assert(runs++ == 0 && level++ == 7 && count == 2 && words[0][0]++ == 't');
  FILE* file = fopen(words[1], "r");
  int first = fgetc(file);
  assert(first == getchar());
  switch (first) {
    case 'e': block = strdup("left behind"); exit(3);
    case 'l': for (;;) fgetc(file);
    case 'm': for (;;) block = realloc(block, 1000);
    case 'M': block = calloc(nine << 58, nine); abort();
    case 'p': puts("chatter"); fprintf(stderr, "chatter %d", first); break;
    case 's':
      assert(fseek(file, 100, SEEK_END) == 0 && ftell(file) == 101 && fgetc(file) == EOF);
      break;
    case 'f':
      assert(fopen("kept", "r") == NULL && remove("kept") != 0 && system("touch made") != 0);
      fputs("text", file = fopen("made", "w"));
      fclose(file);
      break;
    case '1': Overrun(); break;
    case '2': FreeTwice(); break;
    case '3': return Recurse(0);
  }
  return 0;
}
"""
TOOLS = (toolchain.CLANG, toolchain.ASAN_CLANG, "ld.lld-14", "llvm-nm-14", "llvm-symbolizer-19")


def merge(workspace: Workspace, name: str, text: str, asan: bool) -> tuple[Library, Path]:
    library = Library(name, sources=("*.c",), boxed=True, arguments=("toy", "input"))
    workspace.source(name).mkdir(parents=True, exist_ok=True)
    (workspace.source(name) / "toy.c").write_text(text)
    how = toolchain.sancov(asan)
    merged = toolchain.box_step(workspace, library, how)
    for step in (*toolchain.compile_steps(workspace, library, how), merged):
        step.execute()
    return library, merged.output


@unittest.skipUnless(all(map(shutil.which, TOOLS)), f"needs {', '.join(TOOLS)}")
class BoxTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.workspace = Workspace(Path(tempfile.mkdtemp()).resolve())
        cls.addClassCleanup(shutil.rmtree, cls.workspace.root)
        try:
            engines = [toolchain.libfuzzer(19, asan) for asan in (False, True)]
        except BenchError as error:
            raise unittest.SkipTest(str(error)) from error
        for name in box.HELPERS:
            toolchain.helper_step(cls.workspace, name).execute()
        for engine in engines:
            library, cls.merged = merge(cls.workspace, "toy", PROGRAM, engine.asan)
            link = toolchain.link_step(cls.workspace, library, engine, fixed=False)
            link.execute()
            cls.workspace.record_version(link.output, engine.version)
        cls.fuzzer = cls.workspace.fuzzer("toy", LIBFUZZER, asan=True)

    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp(dir=self.workspace.root))

    def file(self, content: str) -> Path:
        path = self.directory / f"input-{content}"
        path.write_text(content)
        return path

    def passes(self, *inputs: str) -> str:
        """Runs them in one process, and returns its output."""
        code, output = attempt([self.fuzzer, "-timeout=20", *map(self.file, inputs)],
                               cwd=self.directory)
        self.assertEqual((code, output.count("Executed ")), (0, len(inputs)), output)
        return output

    def test_each_run_starts_with_the_same_variables(self) -> None:
        self.passes("a", "b", "")

    def test_exit_ends_only_the_run_and_leaks_nothing(self) -> None:
        self.passes("e", "e", "a")

    def test_endless_reading_and_allocating_end_quietly(self) -> None:
        self.passes("l", "m", "M", "a")

    def test_a_seek_may_go_past_the_end(self) -> None:
        self.passes("s")

    def test_output_goes_nowhere(self) -> None:
        self.assertNotIn("chatter", self.passes("p"))

    def test_real_files_are_out_of_reach(self) -> None:
        (self.directory / "kept").touch()
        self.passes("f")
        self.assertEqual(sorted(file.name for file in self.directory.iterdir()),
                         ["input-f", "kept"])

    def test_a_call_that_the_box_does_not_know_is_refused(self) -> None:
        box.check(self.merged)
        _, merged = merge(self.workspace, "other",
                          'int rmdir(const char*); int main() { return rmdir("none"); }', False)
        with self.assertRaisesRegex(BenchError, "uses rmdir;"):
            box.check(merged)

    def test_crashes_are_named_by_the_function_of_the_program(self) -> None:
        finder = SiteFinder(Replayer(self.fuzzer, self.directory, CORE),
                            self.workspace.source("toy"))
        self.assertEqual([finder.site(self.file(text)) for text in ("1", "2", "1x", "3", "a")],
                         ["Overrun", "FreeTwice", "Overrun", STACK_OVERFLOW, None])

    def test_a_trial_goes_on_past_crashes_and_counts_their_sites(self) -> None:
        seeds = self.workspace.seeds("toy")
        seeds.mkdir(parents=True)
        (seeds / "seed").write_text("0")
        entry = Entry(self.workspace, parse_contestant("libfuzzer -max_len=1"), "toy", 3, True,
                      self.directory, sites=True)
        trial = entry.run_trial(1, CORE, None)
        self.assertGreater(trial.restarts, 0)
        self.assertTrue(trial.bugs)
        self.assertLessEqual(set(trial.bugs), {"Overrun", "FreeTwice", STACK_OVERFLOW})
