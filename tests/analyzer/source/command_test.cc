// cerebro-analyze as a command: its inputs, its output and its failures.

#include "absl/strings/str_replace.h"
#include "analyzer/source/compile_database.h"
#include "analyzer/source/parse_job.h"
#include "gmock/gmock.h"
#include "tests/analyzer/source/analyzer_fixture.h"

namespace cerebro::source {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class CommandTest : public AnalyzerFixture {
 protected:
  // ROOT stands for the project's directory.
  void WriteDatabase(const std::string& json) {
    Write("build/compile_commands.json",
          absl::StrReplaceAll(json, {{"ROOT", root_.string()}}));
  }

  Names FilesOnDisk() const {
    Names files;
    for (const auto& entry : fs::recursive_directory_iterator(root_)) {
      files.insert(entry.path());
    }
    return files;
  }
};

ParseJob JobFor(const std::string& file, const std::string& command) {
  return MakeParseJob({".", file, *SplitCommand(command)});
}

TEST(SplitCommandTest, FollowsTheShellsQuoting) {
  EXPECT_THAT(
      *SplitCommand(R"(cc  -DA=\"x\ y\" '-DB="\n"' "a\b \"c" '' $x)"),
      ElementsAre("cc", "-DA=\"x y\"", "-DB=\"\\n\"", "a\\b \"c", "", "$x"));
  EXPECT_FALSE(SplitCommand("cc 'open").ok());
}

TEST(ParseJobTest, KeepsOnlyWhatDecidesTheMeaning) {
  const ParseJob job = JobFor(
      "a.c",
      "ccache gcc -Werror -O2 -MD -MF -Dep -o -Iout -I inc -Wp,-DX=1,-MD,d "
      "-Xclang -load -Xclang p.so -fplugin=p.so -save-temps -funsigned-char "
      "-Xclang -include-pch -Xclang a.pch --sysroot=/s --std c23 -c a.c");

  EXPECT_THAT(job.flags, ElementsAre("-x", "c", "-I", "inc", "-D", "X=1",
                                     "--sysroot", "/s"));
  EXPECT_THAT(job.optional_flags,
              ElementsAre("-O2", "-funsigned-char", "-std=c2x"));
}

TEST(ParseJobTest, TheLanguageFollowsFlagCompilerAndName) {
  EXPECT_THAT(JobFor("a.c", "ccache /bin/g++-12 a.c").flags,
              ElementsAre("-x", "c++"));
  EXPECT_THAT(JobFor("a.c", "/opt/c++/gcc a.c").flags, ElementsAre("-x", "c"));
  EXPECT_THAT(JobFor("a.inc", "g++ -xc a.inc").flags, ElementsAre("-x", "c"));
  EXPECT_THAT(JobFor("a.S", "gcc -DX a.S").flags, IsEmpty());
  EXPECT_THAT(JobFor("a.c", "cc -std=c++20").optional_flags, IsEmpty());
}

TEST_F(CommandTest, GccCommandsWorkAndWriteNothing) {
  Write("my src/a.c", R"(#include "config.h"
    int f(int a) {
    #if LEVEL == 2 && FORCED && defined(__SSE4_2__) == defined(__x86_64__)
      if (a) return sizeof TEXT;
    #endif
      int unused;
    })");
  Write("my src/b.cpp",
        "#include <optional>\nstd::optional<int> g() { throw; }");
  Write("include/config.h", "");
  Write("build/forced.h", "#define FORCED 1");
  Write("build/forced.h.gch", "not a header that Clang can read");
  Write("build/flags.rsp", "-I../include\r\n@more.rsp");
  Write("build/more.rsp", "'-DLEVEL=2'");
  WriteDatabase(R"([
    {"directory": "ROOT/build", "file": "../my src/a.c", "command":
     "ccache /usr/bin/gcc @flags.rsp -DTEXT=\\\"x\\\" -include forced.h -Wall -Werror -Wlogical-op -fconserve-stack -march=unknown -msse4.2 -mindirect-branch=thunk -MD -MF a.d -ftime-trace --coverage -o a.o -c '../my src/a.c'"},
    {"directory": ".", "file": "ROOT/my src/b.cpp",
     "arguments": ["g++", "-fno-gnu-unique", "-MMD", "-c", "ROOT/my src/b.cpp"]},
    {"directory": ".", "file": "start.S", "command": "gcc -c start.S"}])");
  Names expected = FilesOnDisk();
  expected.insert(root_ / "profile.json");

  ASSERT_EQ(Run({"-p", "build"}), 0) << output_;

  EXPECT_EQ(AllNames(), Names({"f", "g"}));
  EXPECT_EQ(Find("f").cyclomatic, 2);
  EXPECT_EQ(FilesOnDisk(), expected);
}

TEST_F(CommandTest, PathsNeedNotBeUtf8) {
  Write("caf\xE9/\xFF \"q\".c", "int f(void) { return 0; }");
  WriteDatabase(
      "\xEF\xBB\xBF[{\"directory\": \"ROOT/caf\xE9\",\r\n"
      "\"file\": \"\xFF \\\"q\\\".c\", \"command\": \"cc -c\"}]");

  ASSERT_EQ(Run({"-p", "build/compile_commands.json"}), 0) << output_;

  EXPECT_EQ(Find("f").file, "\xC3\xBF \"q\".c");
}

TEST_F(CommandTest, PathsSelectFromTheDatabaseOrAddToIt) {
  Write("lib/a.c", "int NAME(void) { return 0; }");
  Write("lib_test/b.c", "int test(void) { return 0; }");
  Write("fuzz.c", "int EXTRA(void) { return 0; }");
  WriteDatabase(R"([
    {"directory": "ROOT", "file": "lib/a.c", "command": "cc -DNAME=f"},
    {"directory": "ROOT", "file": "lib_test/b.c", "command": "cc -c"}])");

  ASSERT_EQ(Run({"-p", "build", "lib", "fuzz.c", "--", "-DEXTRA=fuzz"}), 0);

  EXPECT_EQ(AllNames(), Names({"f", "fuzz"}));
}

TEST_F(CommandTest, TheBytesDependOnlyOnTheSource) {
  for (const std::string copy : {"one/", "two/deeper/"}) {
    Write(copy + "h.h",
          "inline int h(int a) {\n#if A\nif (a)\n#endif\nthrow;}");
    Write(copy + "a.cc", "#define A 1\n#include \"h.h\"\nvoid a() { h(1); }");
    Write(copy + "b.cc", R"(#include "h.h"
      struct { void m() {} } unnamed;
      void b(decltype(unnamed)) {}
      void b(int) { h(1); })");
  }

  ASSERT_EQ(Run({"one/a.cc", "one/b.cc", "-j1"}), 0) << output_;
  const std::string first = Read("profile.json");
  ASSERT_EQ(Run({"two/deeper/b.cc", "two/deeper/a.cc", "-j", "4"}), 0);

  EXPECT_EQ(Read("profile.json"), first);
  EXPECT_EQ(Find("h").cyclomatic, 2);
}

TEST_F(CommandTest, ListsTheMostComplexFunctions) {
  Write("a.c", "void tiny(void) {}\nint big(int a) { return a ? 1 : 2; }");

  ASSERT_EQ(Run({"a.c", "--top=1"}), 0);

  EXPECT_THAT(output_, AllOf(ContainsRegex("100.0 +2 .* big  a.c:2"),
                             Not(HasSubstr("tiny")), Not(HasSubstr("\033"))));
}

TEST_F(CommandTest, ABadFileIsNamedAndTheRestAreAnalysed) {
  Write("good.c", "void good(void) {}");
  Write("bad.c", "\n#include \"absent.h\"\nint x = second_error;");
  Write("crash.c", "#pragma clang __debug crash");

  EXPECT_EQ(Run({"bad.c", "crash.c", "good.c", "missing.c"}), 1);

  EXPECT_THAT(output_,
              AllOf(ContainsRegex("bad.c:2:10: .*'absent.h' file not found"),
                    Not(HasSubstr("second_error")),
                    HasSubstr("crash.c failed: the parser crashed"),
                    HasSubstr("missing.c failed: cannot read it"),
                    HasSubstr("3 of 4 files failed")));
  EXPECT_EQ(AllNames(), Names({"good"}));
}

TEST_F(CommandTest, AFailedRunKeepsTheOldProfile) {
  Write("profile.json", "old");
  Write("bad.c", "int f( {");

  EXPECT_EQ(Run({"bad.c"}), 2);

  EXPECT_EQ(Read("profile.json"), "old");
  EXPECT_EQ(FilesOnDisk().size(), 2u);
}

TEST_F(CommandTest, MistakesInTheCommandAreExplained) {
  Write("a.c", "");
  Write("b.c", "");
  Write("loop.rsp", "@loop.rsp");
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{}, "give -p BUILD_DIR or source files"},
      {{"a.c", "-Iinclude"}, "compiler flags go after --"},
      {{"a.c", "-o"}, "-o needs a value"},
      {{"a.c", "-j0"}, "-j needs a number"},
      {{"-p", "."}, "CMAKE_EXPORT_COMPILE_COMMANDS"},
      {{"."}, "is a directory"},
      {{"loop.rsp"}, "not named like C or C++"},
      {{"a.c", "--", "@loop.rsp"}, "includes itself"},
      {{"-o", "b.c", "a.c"}, "would overwrite an input"},
      {{"a.c", "-o", "absent/p.json"}, "cannot write absent/p.json"},
  };
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(Run(arguments), 2) << message;
    EXPECT_THAT(output_, HasSubstr(message));
  }
}

TEST_F(CommandTest, MistakesInTheDatabaseAreExplained) {
  const std::pair<std::string, std::string> cases[] = {
      {"[\n{", "not valid JSON: parse error at line 2"},
      {std::string(100000, '['), "nests far deeper"},
      {"[]", "does not hold an array of compile commands"},
      {"[1]", "entry 1 is not valid: it needs a \"file\""},
      {R"([{"file": "a.c"}])", R"(needs "command" or "arguments")"},
      {R"([{"file": "a.c", "arguments": "cc"}])", "array of strings"},
      {R"([{"file": "a.S", "command": "cc"}])", "has no C or C++ file"},
  };
  for (const auto& [json, message] : cases) {
    WriteDatabase(json);
    EXPECT_EQ(Run({"-p", "build"}), 2) << json;
    EXPECT_THAT(output_, HasSubstr(message));
  }
}

}  // namespace
}  // namespace cerebro::source
