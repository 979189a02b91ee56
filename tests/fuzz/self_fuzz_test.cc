// Cerebro fuzzes its own parsers under ASan.

#include <filesystem>

#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

std::string BuildParsersFuzzer() {
  const std::string sanitizers = "-fsanitize=fuzzer-no-link,address";
  Recipe link = {.compiler = "clang++",
                 .flags = {sanitizers, "-Wl,--gc-sections", "-Wl,--start-group",
                           BASE_LIBRARY, MODEL_LIBRARY, "-lmd", "-lz"}};
  for (const char* source : {"tests/fuzz/parsers_fuzzer.cc",
                             "engine/aim/diff.cc",
                             "analyzer/lines/rust_names.cc",
                             "analyzer/lines/source_text.cc",
                             "engine/base/text.cc",
                             "engine/corpus/merge_control_file.cc",
                             "engine/detect/growth/pattern.cc",
                             "engine/exec/trailer.cc",
                             "engine/flags/flags.cc",
                             "engine/gtest/command_line.cc",
                             "engine/gtest/data/signature.cc",
                             "engine/gtest/values/canonical.cc",
                             "engine/gtest/values/language.cc",
                             "engine/gtest/values/names.cc",
                             "engine/gtest/values/pattern.cc",
                             "engine/gtest/values/type.cc",
                             "engine/language/gaps.cc",
                             "engine/language/sentence.cc",
                             "engine/mutate/dictionary_file.cc",
                             "engine/process/ending.cc",
                             "engine/report/bug_signature.cc",
                             "engine/report/failure_text.cc",
                             "engine/report/leak_reader.cc",
                             "engine/report/signature_reader.cc",
                             "engine/report/target_frames.cc",
                             "engine/report/stack_frames.cc",
                             "engine/mutate/dictionary.cc",
                             "engine/solve/extrapolation.cc",
                             "engine/solve/indirect_operands.cc",
                             "engine/structure/envelope.cc",
                             "engine/structure/field.cc",
                             "engine/structure/layout.cc",
                             "engine/structure/length_finder.cc",
                             "engine/structure/patch.cc",
                             "engine/structure/stream_codec.cc",
                             "engine/tree/snippets.cc",
                             "tools/ci/seed_archive.cc",
                             "analyzer/model/profile.cc",
                             "analyzer/model/profile_reader.cc",
                             "analyzer/model/profile_text.cc"}) {
    // Naming the engine has each object made again when a header may have
    // changed.
    link.files.push_back(Build(
        {.compiler = "clang++",
         .files = {SourcePath(source)},
         .flags = {sanitizers, "-c", "-O0", "-gline-tables-only", "-std=c++20",
                   "-DCEREBRO_VERSION=\"0\"", "-ffunction-sections", "-include",
                   "tests/fuzz/plain_abseil.h", "-I" + SourcePath(""),
                   "-I" + SourcePath("engine/gtest/include")},
         .name = "part.o"}));
  }
  link.flags.insert(link.flags.end(), {ABSEIL, "-Wl,--end-group"});
  return Build(link);
}

void Fuzz(const std::string& parser, const std::string& seed, int runs) {
  const TempDir folder;
  folder.Write("corpus/seed", seed);
  const Ended run =
      RunProcess({{BuildParsersFuzzer(), "-seed=1", "-max_len=600",
                   "-runs=" + std::to_string(runs), "corpus"},
                  {"PARSER=" + parser},
                  folder.path()});
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_GT(folder.List("corpus").size(), 30u) << run;
}

TEST(SelfFuzzTest, Flags) {
  Fuzz("flags", "f -runs=5 --x -score_factor=0.5 -schedule=moo -Max-len dir",
       20000);
}

TEST(SelfFuzzTest, Calls) {
  Fuzz("calls", R"(([(Put(-3,"a\"\n",[0.5])),(Clear())],Clear()))", 20000);
}

TEST(SelfFuzzTest, Dictionary) {
  Fuzz("dictionary", "\xEF\xBB\xBF# c\r\nk@1=\"a\\x41\\101\\n\" # \"q\"\n\"b\"",
       20000);
}

TEST(SelfFuzzTest, ControlFile) {
  Fuzz("control", "2\n1\na\nb\nSTARTED 0 1\nFT 0 7 8 9\nCOV 0 1\nSTARTED 1 2\n",
       20000);
}

TEST(SelfFuzzTest, Signature) {
  Fuzz("signature",
       "panic: x\n\ngoroutine 1:\nmain.f(1)\n\t/f.go:1 +0x1\n"
       "a.c:3: Assertion `0' failed.\na.c:1:2: runtime error: shift 1\n"
       "==1==ERROR: AddressSanitizer: SEGV\n  #0 0x1 in F(int) /a.c:3:1\n  #1 "
       "0x2 (/f+0x2)\n"
       "allocated by thread\n  #0 0x3 in G /a.c:5:1\nSUMMARY: "
       "AddressSanitizer: SEGV\nDirect leak of 1 in\n #0 0x4 in H /a.c:7\n\n"
       "The call that was made to fail is \n #0 0x5 in H /a.c:8\n",
       20000);
}

TEST(SelfFuzzTest, Trailer) {
  Fuzz("trailer",
       "[((x))]\n#cerebro-trailer 1 growth copies=2 head=1 unit=1 middle=1 "
       "closer=1 number=0\n",
       50000);
}

TEST(SelfFuzzTest, Snippets) {
  Fuzz("snippets",
       "f(\"a\\x41\" /* c */ R\"x(b)x\", '''c''') {1, 0x2, 'c', "
       "4}\n\n```\nx\n```",
       20000);
}

TEST(SelfFuzzTest, Tokens) {
  Fuzz("tokens", "if ($a >= 1.5) { f('b', \"c\"); }\n", 20000);
}

TEST(SelfFuzzTest, RustNames) {
  Fuzz("rust", "_RNCINvCs1_3url5parseTAhj4_FEuEKb1_Es_0B4_", 20000);
}

TEST(SelfFuzzTest, Structure) {
  Fuzz("structure",
       "\x07\x03\x0B"
       "2:ab\x78\x9C\x4B\x4C\x4A\x4E\x01\x01\x03\xD8\x01\x8B",
       4000);
}

TEST(SelfFuzzTest, Operands) {
  Fuzz("operands", "ab|6162 YWI %d|6163 YWI %s", 10000);
}

TEST(SelfFuzzTest, Diff) {
  Fuzz("diff",
       "diff --git a/a b/b\nrename from a\nrename to \"b\"\n--- a/a\n+++ "
       "b/b\n@@ -1,2 +1,4 @@\n #if A\n-x\n"
       "+int t[] = {'a'}; /*\n+*/\n+#endif\n--- b\n+++ b\t1\n@@ -2 +2 "
       "@@\n-y\n+#define Y\n\\ No\n",
       20000);
}

TEST(SelfFuzzTest, SeedArchive) {
  const std::string header = "PK\3\4" + std::string(26, '\0');
  std::string entry = "PK\1\2" + std::string(42, '\0');
  std::string end = "PK\5\6" + std::string(18, '\0');
  entry[20] = entry[24] = 4;
  end[16] = 34;
  Fuzz("archive", header + "seed" + entry + entry + end, 50000);
}

TEST(SelfFuzzTest, Pattern) {
  Fuzz("pattern", "^(?i:a|[^b-\\x{7F}[:word:]]){1,2}\\d*.$", 3000);
}

TEST(SelfFuzzTest, FuzzTestSignatureAndCommandLine) {
  Fuzz("test",
       "cerebro-signature 1\nprogram: --fuzz_for=1m -runs=1\nsource: "
       "s\nparameters: int a, X<'b', 1 << 2> c\nvalues: (1)\n\n  a = 1;\n",
       10000);
}

TEST(SelfFuzzTest, Profile) {
  Fuzz("profile",
       R"({"version": 1, "functions": [{"name": "f", "file": "a.c", "line": 1,
           "cyclomatic": 2, "halstead_bugs": 0.5, "local": true,
           "calls": ["f", "g@a.c:1"], "indirect_calls": ["f"]}]})",
       10000);
}

}  // namespace
}  // namespace cerebro::test
