#include "analyzer/model/profile_match.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class ProfileMatchTest : public testing::Test {
 protected:
  // An entry's line is its index + 1, which shows what a symbol matched.
  ProfileFunction& Entry(const std::string& name, const std::string& file,
                         double cyclomatic = 1) {
    ProfileFunction& function = profile_.functions.emplace_back();
    function.name = function.linkage_name = name;
    function.file = file;
    function.line = profile_.functions.size();
    function.cyclomatic = cyclomatic;
    function.halstead_bugs = cyclomatic / 4;
    return function;
  }

  ProfileFunction& Static(const std::string& name, const std::string& file,
                          double cyclomatic = 1) {
    Entry(name, file, cyclomatic).is_local = true;
    return profile_.functions.back();
  }

  ProgramFunction& Symbol(const std::string& name, const std::string& unit = "",
                          double estimate = 1) {
    ProgramFunction& function = model_.functions.emplace_back();
    function.address = 0x100 * model_.functions.size();
    function.edge_count = 1;
    function.linkage_name = name;
    function.file = unit;
    function.cyclomatic = estimate;
    function.halstead_bugs = estimate;
    return function;
  }

  ProfileMatch Apply() { return ApplyProfile(profile_, model_); }
  const ProgramFunction& At(FunctionId id) { return model_.functions[id]; }

  std::vector<uint32_t> MatchedLines() {
    Apply();
    std::vector<uint32_t> lines;
    lines.reserve(model_.functions.size());
    for (const ProgramFunction& function : model_.functions) {
      lines.push_back(function.line);
    }
    return lines;
  }

  Profile profile_;
  ProgramModel model_;
};

TEST_F(ProfileMatchTest, PutsInMetricsPlaceAndCalls) {
  Entry("parse", "src/a.c", 8).indirect_calls = {1};
  Entry("handler", "src/a.c");
  Symbol("handler");
  Symbol("parse").callees = {2};
  Symbol("other");

  const ProfileMatch match = Apply();

  EXPECT_EQ(match.matched, 2u);
  EXPECT_EQ(match.instrumented, 3u);
  EXPECT_EQ(At(1).cyclomatic, 8);
  EXPECT_EQ(At(1).halstead_bugs, 2);
  EXPECT_EQ(At(1).file, "src/a.c");
  EXPECT_THAT(At(1).callees, UnorderedElementsAre(0, 2));
}

TEST_F(ProfileMatchTest, IgnoresCompilerSuffixes) {
  Static("f", "a.c");
  Symbol("f.llvm.123");
  Symbol("f.isra.0", "a.c");
  Symbol("f.17", "ld-temp.o");

  EXPECT_THAT(MatchedLines(), ElementsAre(1, 1, 1));
}

TEST_F(ProfileMatchTest, AColdPartDoesNotCountItsFunctionAgain) {
  Entry("f", "a.c", 40);
  Symbol("f", "", 20);
  Symbol("f.cold", "a.c", 2);

  EXPECT_EQ(Apply().matched, 2u);
  EXPECT_EQ(At(1).cyclomatic, 4);  // 2 * 40 / 20
}

TEST_F(ProfileMatchTest, StaticFunctionsGoByTheirUnit) {
  Static("step", "a.c");
  Static("step", "caf\xC3\xA9.c");
  Static("step", "util.h").units = {"c.c"};
  Symbol("step", "c.c");
  Symbol("step", "caf\xE9.c");
  Symbol("step", "a.c");
  Symbol("step", "harness.c");
  Symbol("step");

  EXPECT_THAT(MatchedLines(), ElementsAre(3, 2, 1, 0, 0));
}

TEST_F(ProfileMatchTest, UnitsOfOneBaseNameGoByTheirCallers) {
  Static("step", "x/util.c", 9);
  Static("step", "y/util.c", 2);
  Entry("run_x", "x/util.c").direct_calls = {0};
  Entry("run_y", "y/util.c").direct_calls = {1};
  Symbol("step", "util.c", 30);  // The larger in the binary, not in the source.
  Symbol("step", "util.c", 9);
  Symbol("run_y").callees = {0};
  Symbol("run_x").callees = {1};

  EXPECT_THAT(MatchedLines(), ElementsAre(2, 1, 4, 3));
}

TEST_F(ProfileMatchTest, AUnitMayIncludeTheProfiledFiles) {
  Static("f", "a.c");
  Static("g", "b.c");
  Symbol("f", "amalgamation.c");
  Symbol("g", "amalgamation.c");

  EXPECT_THAT(MatchedLines(), ElementsAre(1, 2));
}

TEST_F(ProfileMatchTest, VariantsAndInstancesShareAnEntry) {
  Entry("A::A(int)", "a.cc").linkage_name = "_ZN1AC1Ei";
  Entry("A::A(char)", "a.cc").linkage_name = "_ZN1AC1Ec";
  Entry("A::~A", "a.cc").linkage_name = "_ZN1AD1Ev";
  Entry("Box::get", "a.h").linkage_name = "";
  for (const char* name : {"_ZN1AC2Ec", "_ZN1AC2Ei", "_ZN1AD0Ev", "_ZN1AC2Ev",
                           "_ZN3BoxIiE3getEv", "_ZN3BoxIcE3getEv"}) {
    Symbol(name);
  }

  EXPECT_THAT(MatchedLines(), ElementsAre(2, 1, 3, 0, 4, 4));
}

TEST_F(ProfileMatchTest, LambdasGoByTheirOrder) {
  Entry("f::lambda#1", "a.cc").linkage_name = "_ZZ1fvENK3$_0clEv";
  Entry("f::lambda#2", "a.cc").linkage_name = "_ZZ1fvENK3$_0clEv";
  Symbol("_ZZ1fvENK4$_10clEv", "a.cc");
  Symbol("_ZZ1fvENK3$_9clEv", "a.cc");

  EXPECT_THAT(MatchedLines(), ElementsAre(2, 1));
}

TEST_F(ProfileMatchTest, InlinedFunctionsCountOnceWithTheirCaller) {
  Entry("parse", "a.c", 2).direct_calls = {1, 2};
  Static("outer", "a.c", 4).direct_calls = {2};
  Static("inner", "a.h", 6).direct_calls = {1, 3};
  Entry("leaf", "b.c", 10);
  Symbol("parse");
  Symbol("leaf");

  EXPECT_EQ(Apply().folded, 2u);
  EXPECT_EQ(At(0).cyclomatic, 10);    // 2 + (4 - 1) + (6 - 1)
  EXPECT_EQ(At(0).halstead_bugs, 3);  // (2 + 4 + 6) / 4
  EXPECT_THAT(At(0).callees, ElementsAre(1));
}

TEST_F(ProfileMatchTest, AnInlinedFunctionThatCallbacksSeeCountsByItself) {
  Entry("parse", "a.c", 2).direct_calls = {1};
  Static("inner", "a.c", 6);
  Symbol("parse");
  Symbol("inner", "a.c").edge_count = 0;

  EXPECT_EQ(Apply().instrumented, 1u);
  EXPECT_EQ(At(0).cyclomatic, 2);
  EXPECT_EQ(At(1).cyclomatic, 6);
  EXPECT_THAT(At(0).callees, ElementsAre(1));
}

TEST_F(ProfileMatchTest, CodeThatIsNotInTheBinaryIsNotFolded) {
  Entry("parse", "a.c", 2).direct_calls = {1};
  profile_.functions[0].indirect_calls = {2};
  Entry("inflate", "uninstrumented.c", 50);
  Static("unused_handler", "a.c", 50);
  Symbol("parse");

  Apply();

  EXPECT_EQ(At(0).cyclomatic, 2);
}

TEST_F(ProfileMatchTest, EstimatesTakeTheProfilesScale) {
  Entry("a", "a.c", 4);
  Entry("b", "a.c", 8);
  Entry("outlier", "a.c", 900);
  Symbol("a", "", 8);
  Symbol("b", "", 16);
  Symbol("outlier", "", 2);
  Symbol("unknown", "", 40);

  Apply();

  EXPECT_EQ(At(3).cyclomatic, 20);    // 40 * 4 / 8
  EXPECT_EQ(At(3).halstead_bugs, 5);  // 40 * 1 / 8
}

TEST_F(ProfileMatchTest, AMissingHarnessOrLibraryIsNotStale) {
  Entry("parse", "a.c").external_calls = {"inflate"};
  profile_.functions[0].direct_calls = {1};
  Static("inlined", "a.c");
  Symbol("LLVMFuzzerTestOneInput").callees = {1};
  Symbol("parse").callees = {2};
  Symbol("inflate");
  Symbol("inflate_fast", "inflate.c");
  Symbol("asan.module_ctor", "a.c");
  Symbol("_GLOBAL__sub_I_a.c", "a.c");

  const ProfileMatch match = Apply();

  EXPECT_FALSE(match.looks_stale);
  EXPECT_THAT(match.unexpected, IsEmpty());
}

TEST_F(ProfileMatchTest, NewFunctionsInProfiledFilesAreStale) {
  Entry("first", "a.c");
  Entry("last", "a.c");
  Symbol("first");
  Symbol("between");
  Symbol("last");
  Symbol("helper", "a.c");

  const ProfileMatch match = Apply();

  EXPECT_TRUE(match.looks_stale);
  EXPECT_THAT(match.unexpected, ElementsAre("between", "helper"));
}

TEST_F(ProfileMatchTest, ARenamedCalleeIsStale) {
  Entry("parse", "a.c").direct_calls = {1};
  Entry("old_name", "a.c");
  Symbol("parse").callees = {1};
  Symbol("new_name");

  EXPECT_TRUE(Apply().looks_stale);
}

TEST_F(ProfileMatchTest, AnotherProgramsProfileIsStale) {
  Entry("LLVMFuzzerTestOneInput", "fuzz.c").direct_calls = {1};
  Entry("png_read", "png.c");
  Symbol("LLVMFuzzerTestOneInput");
  Symbol("js_parse");

  EXPECT_TRUE(Apply().looks_stale);
}

TEST_F(ProfileMatchTest, AStrippedBinaryMatchesNothingAndIsNotStale) {
  Entry("parse", "a.c");
  Symbol("", "", 7);

  const ProfileMatch match = Apply();

  EXPECT_EQ(match.matched, 0u);
  EXPECT_FALSE(match.looks_stale);
  EXPECT_EQ(At(0).cyclomatic, 7);
}

}  // namespace
}  // namespace cerebro
