#include <dlfcn.h>

#include <set>

#include "absl/strings/str_split.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/binary/code_constants.h"
#include "analyzer/binary/image.h"
#include "analyzer/binary/image_strings.h"
#include "analyzer/binary/jump_tables.h"
#include "analyzer/binary/symbol_table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"

namespace cerebro {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAre;

class BinaryTest : public ::testing::Test {
 protected:
  // Returns the address of Root().
  uintptr_t Load(const std::string& coverage, const std::string& flag = "-g") {
    const std::string path = test::Build(
        {.files = {test::SourcePath("tests/analyzer/binary/sample.c")},
         .flags = {"-fsanitize-coverage=" + coverage, flag, "-O0", "-shared",
                   "-fPIC"},
         .links_engine = false,
         .name = "sample.so"});
    void* library = dlopen(path.c_str(), RTLD_LAZY);
    EXPECT_NE(library, nullptr) << dlerror();
    EXPECT_TRUE(model_.AddNewModules());
    return reinterpret_cast<uintptr_t>(dlsym(library, "Root"));
  }

  const ProgramFunction& Function(FunctionId id) const {
    return model_.program().functions.at(id);
  }

  std::vector<std::string> CalleesOf(uintptr_t address) const {
    std::vector<std::string> names;
    for (FunctionId id : Function(model_.FunctionAt(address)).callees)
      names.push_back(Function(id).linkage_name);
    return names;
  }

  BinaryModel model_;
};

TEST_F(BinaryTest, APcTableGivesEachEdgeItsFunction) {
  const uintptr_t root = Load("inline-8bit-counters,pc-table");
  EXPECT_FALSE(model_.AddNewModules());
  EXPECT_EQ(Function(model_.FunctionAt(root + 1)).linkage_name, "Root");
  EXPECT_EQ(model_.FunctionAt(1), kNoFunction);
  ASSERT_GT(model_.edge_count(), 3U);
  for (EdgeId edge = 0; edge < model_.edge_count(); ++edge) {
    EXPECT_EQ(model_.FunctionOfEdge(edge),
              model_.FunctionAt(model_.EdgePc(edge)));
  }
}

TEST_F(BinaryTest, FindsDirectCallsAndThoseThroughThePlt) {
  const uintptr_t root = Load("trace-pc-guard");
  EXPECT_THAT(CalleesOf(root), ElementsAre("Leaf", "Colour"));
  const ProgramFunction& leaf =
      Function(Function(model_.FunctionAt(root)).callees[0]);
  EXPECT_EQ(leaf.file, "sample.c");
  EXPECT_GT(leaf.cyclomatic, Function(model_.FunctionAt(root)).cyclomatic);
}

// Functions as each compiler makes them, in a library that is not instrumented.
class CodeTest : public ::testing::TestWithParam<std::string> {
 protected:
  std::vector<Instruction> Decode(const char* name) {
    const std::vector<std::string> words = absl::StrSplit(GetParam(), ' ');
    const std::string path = test::Build(
        {.compiler = words[0],
         .files = {test::SourcePath("tests/analyzer/binary/idioms.c")},
         .flags = {words[1], "-shared", "-fPIC"},
         .links_engine = false,
         .name = "idioms.so"});
    const auto address = reinterpret_cast<uintptr_t>(
        dlsym(dlopen(path.c_str(), RTLD_LAZY), name));
    object_ = hooks::ObjectAt(address);
    return Disassemble(address, SymbolTable(object_).Find(address)->size);
  }

  hooks::LoadedObject object_;
};

TEST_P(CodeTest, ASwitchAndAComputedGotoLeadToEachOfTheirCases) {
  for (const auto& [name, count] : {std::pair("Switch", 12U), {"Goto", 3U}}) {
    const std::vector<Instruction> code = Decode(name);
    std::set<uintptr_t> targets;
    for (const auto& [jump, cases] : FindCases(object_, code))
      targets.insert(cases.begin(), cases.end());
    // Unoptimised, the address of a goto passes through a variable.
    if (count == 3 && GetParam().ends_with("-O0")) continue;
    EXPECT_EQ(targets.size(), count) << name;
  }
}

TEST_P(CodeTest, ConstantsAreFoundHoweverTheyAreLoaded) {
  const std::vector<Instruction> code = Decode("Constants");
  EXPECT_THAT(FloatConstants(object_, code), IsSupersetOf({2.5, 1234.5678}));
  EXPECT_THAT(WholeLiterals(object_, code), Contains("a literal"));
  EXPECT_THAT(HooklessConstants(object_, code), Contains(BytesOf(1234.5678)));
}

class OptimisedCodeTest : public CodeTest {};

TEST_P(OptimisedCodeTest, AnExpandedMemcmpGivesItsText) {
  const std::vector<Instruction> code = Decode("Expanded");
  EXPECT_THAT(HooklessConstants(object_, code), ElementsAre("RECORD"));
}

INSTANTIATE_TEST_SUITE_P(, CodeTest,
                         ::testing::Values("clang -O0", "clang -O2",
                                           "gcc -O2"));
INSTANTIATE_TEST_SUITE_P(, OptimisedCodeTest, ::testing::Values("clang -O2"));

#if defined(__x86_64__)
TEST(DisassemblerTest, RefusesCodeThatJumpsIntoAnInstruction) {
  const auto decode = [](const std::vector<uint8_t>& code) {
    return Disassemble(reinterpret_cast<uintptr_t>(code.data()), code.size());
  };
  // jmp; xor eax, eax; ret
  EXPECT_EQ(decode({0xEB, 0x02, 0x31, 0xC0, 0xC3}).size(), 3U);
  EXPECT_THAT(decode({0xEB, 0x01, 0x31, 0xC0, 0xC3}), IsEmpty());
  EXPECT_THAT(decode({0xC3, 0x31}), IsEmpty());
  // UBSan's type of the function is no code.
  EXPECT_EQ(decode({0xEB, 0x06, 'v', '2', 0x60, 1, 0x50, 0, 0xC3}).size(), 2U);
}
#endif

TEST_F(BinaryTest, AStrippedFileStillHasItsFunctions) {
  const uintptr_t root = Load("trace-pc-guard", "-s");
  EXPECT_THAT(CalleesOf(root), ElementsAre("", "Colour"));
  EXPECT_EQ(SymbolTable(hooks::ObjectAt(root)).Find(root + 2)->address, root);
}

TEST_F(BinaryTest, StringsComeOnceFromCodeAndFromTables) {
  const ProgramFunction& root =
      Function(model_.FunctionAt(Load("inline-8bit-counters,pc-table", "-g0")));
  ImageStrings strings;
  EXPECT_THAT(strings.NewStringsOf(Function(root.callees.at(0))),
              ElementsAre("in the leaf"));
  EXPECT_THAT(strings.NewStringsOf(Function(root.callees.at(1))),
              UnorderedElementsAre("crimson", "turquoise"));
  EXPECT_THAT(strings.NewStringsOf(Function(root.callees.at(1))), IsEmpty());
}

}  // namespace
}  // namespace cerebro
