// What cerebro-analyze makes of each construct of C and C++.

#include <cmath>
#include <map>

#include "absl/strings/str_split.h"
#include "analyzer/model/profile_match.h"
#include "analyzer/model/profile_symbol.h"
#include "gmock/gmock.h"
#include "tests/analyzer/source/analyzer_fixture.h"

namespace cerebro::source {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ConstructsTest = AnalyzerFixture;

double Bugs(int tokens, int distinct) {
  return tokens * std::log2(distinct) / 3000;
}

TEST_F(ConstructsTest, EachKindOfBranchCountsOnce) {
  Analyze("a.c", R"(
    int f(int a, int catch) {
      if (a && catch) a++; else a--;               // 2
      for (;;) while (a || catch) break;           // 3
      do a--; while (a);                           // 1
      switch (a) { case 1: case 2: default:; }     // 2
      void* p = &&end;                             /* if while */
    end:
      return a ? "if ||"[0] : '?';                 // 1
    })");

  EXPECT_EQ(Find("f").cyclomatic, 10);
  EXPECT_EQ(Find("f").line, 2u);
}

TEST_F(ConstructsTest, HalsteadCountsABracketPairOnce) {
  Analyze("a.c", "int add(int a, int b) { return a + b; /* no */ }");

  // int add ( int a , int b { return a + b ;
  EXPECT_NEAR(Find("add").halstead_bugs, Bugs(14, 10), 1e-8);
}

TEST_F(ConstructsTest, MacrosStayUnexpandedButTheirCallsCount) {
  Analyze("a.c", R"(
    #define API static int
    #define CHECK(x) if (!(x) || fail()) return 0
    #define GETTER(name) int get_##name(void) { return fail() ? 1 : 2; }
    #define SAME(code) code
    int fail(void) { return 1; }
    API f(int a) { CHECK(a && a); }
    GETTER(x)
    SAME(int wrapped(int a) { return a ? 1 : 2; }))");

  EXPECT_EQ(Find("f").cyclomatic, 2);
  // API f ( int a { CHECK ( a && a ;
  EXPECT_NEAR(Find("f").halstead_bugs, Bugs(12, 9), 1e-8);
  EXPECT_EQ(CallsOf("f"), Names({"fail"}));
  EXPECT_EQ(Find("get_x").cyclomatic, 1);
  EXPECT_EQ(Find("get_x").line, 8u);
  EXPECT_EQ(CallsOf("get_x"), Names({"fail"}));
  EXPECT_EQ(Find("wrapped").cyclomatic, 2);
}

TEST_F(ConstructsTest, DirectivesAndInactiveBranchesAreLeftOut) {
  Analyze("a.c",
          "\xEF\xBB\xBFint f(int a) {\r\n"
          "#if 0 && 1\r\n  if (a) it's\r\n"
          "#elif 1 || \\\r\n  2\r\n  if (a) a;\r\n"
          "#else\r\n  while (a) {}\r\n"
          "#endif // if\r\n"
          "#define X if /* a\r\n b */ for\r\n"
          "}\r\n");

  EXPECT_EQ(Find("f").cyclomatic, 2);
  // int f ( int a { if ( a a ;
  EXPECT_NEAR(Find("f").halstead_bugs, Bugs(11, 7), 1e-8);
}

TEST_F(ConstructsTest, EachInclusionOfAFileHasItsOwnActiveBranches) {
  Write("body.h",
        "int NAME(int a) {\n#if WIDE\n if (a || a) a++;\n#endif\n return a; }");
  Analyze("a.c", R"(
    #define NAME narrow
    #include "body.h"
    #undef NAME
    #define NAME wide
    #define WIDE 1
    #include "body.h")");

  EXPECT_EQ(Find("narrow").cyclomatic, 1);
  EXPECT_EQ(Find("wide").cyclomatic, 3);
}

TEST_F(ConstructsTest, StaticFunctionsStayApartAndHeaderFunctionsAppearOnce) {
  Write("util.h", "static inline int twice(int a) { return 2 * a; }");
  Write("a.c", R"(#include "util.h"
    static int step(int a) { return a ? 1 : 0; }
    int run_b(void);
    int run_a(void) { return step(twice(run_b())); })");
  Write("b.c", R"(#include "util.h"
    static int step(void) { return 0; }
    int run_b(void) { return step(); })");

  ASSERT_EQ(Run({"a.c", "b.c"}), 0) << output_;

  // In order: a.c's step and run_a, b.c's step and run_b, twice.
  ASSERT_EQ(profile_.functions.size(), 5u);
  EXPECT_EQ(Find("step", "a.c").cyclomatic, 2);
  EXPECT_EQ(Find("step", "b.c").cyclomatic, 1);
  EXPECT_THAT(Find("run_a").direct_calls, ElementsAre(0, 3, 4));
  EXPECT_THAT(Find("run_b").direct_calls, ElementsAre(2));
  EXPECT_THAT(Find("twice").units, ElementsAre("a.c", "b.c"));
}

TEST_F(ConstructsTest, SystemHeadersAreLeftOut) {
  Analyze("a.c", R"(
    #include <byteswap.h>
    #include <stddef.h>
    #include <stdlib.h>
    int elsewhere(void);
    int unevaluated(void) { return 0; }
    static int compare(const void* a, const void* b) { return 0; }
    void f(int* p) {
      qsort(p, bswap_32(elsewhere()), sizeof(unevaluated()), compare);
    })");

  EXPECT_EQ(AllNames(), Names({"compare", "f", "unevaluated"}));
  EXPECT_EQ(CallsOf("f"), Names({"*compare"}));
  EXPECT_THAT(Find("f").external_calls, ElementsAre("elsewhere"));
}

TEST_F(ConstructsTest, APointerReachesAddressTakenFunctionsOfItsType) {
  Write("table.c", R"(
    struct S;
    typedef int Number;
    typedef int (*Handler)(struct S*);
    static Number in_table(struct S* const s) { return 0; }
    int only_called(struct S* s) { return 0; }
    int other_type(char c) { return (only_called)(0); }
    int cast(void* p) { return 0; }
    Handler table[] = {in_table, (Handler)cast};
    int (*other)(char) = &other_type;
    Handler get(void) { return table[0]; }
    int via_result(void) { return get()(0); }
    int no_prototype(int (*f)()) { return f(1, 2); })");
  Write("use.cc", R"(
    struct S { int (*member)(S*); };
    int use(S* s) { return (*s->member)(s); })");

  ASSERT_EQ(Run({"table.c", "use.cc"}), 0) << output_;

  EXPECT_EQ(CallsOf("use"), Names({"*cast", "*in_table"}));
  EXPECT_EQ(CallsOf("via_result"), Names({"get", "*cast", "*in_table"}));
  EXPECT_EQ(CallsOf("other_type"), Names({"only_called"}));
  EXPECT_THAT(CallsOf("no_prototype"), IsEmpty());
}

TEST_F(ConstructsTest, ReferenceDeclaratorsAreNoBranches) {
  Analyze("a.cc", R"(
    struct T { bool operator&&(const T&); int get() &&; };
    int T::get() && { return 0; }
    template <class... A> bool f(T&& t, A&&... a) {
      T&& r = static_cast<T&&>(t);
      for (auto&& x : "ab") r.operator&&(t);                    // 1
      using R = T&&;
      try { } catch (int) { } catch (...) { }                   // 2
      return (a && ...) and (t && r);                           // 3
    })");

  EXPECT_EQ(Find("T::get").cyclomatic, 1);
  EXPECT_EQ(Find("f").cyclomatic, 7);
}

TEST_F(ConstructsTest, Cxx20FunctionsAreMeasured) {
  Write("a.cc", R"(
    int brief(auto a) { return a || a; }
    template <class T> requires (sizeof(T) > 1) && true
    int constrained(T a) { return a ? 1 : 0; })");

  ASSERT_EQ(Run({"a.cc", "--", "-std=c++23"}), 0) << output_;

  EXPECT_EQ(Find("brief").cyclomatic, 2);
  EXPECT_EQ(Find("constrained").cyclomatic, 2);
}

TEST_F(ConstructsTest, OverloadsAreToldApartAcrossFiles) {
  Write("a.cc", R"(
    namespace ns { int f(int); int f(double); }
    extern "C" int in_c();
    int use() { return ns::f(1.0) + in_c(); })");
  Write("b.cc", R"(
    namespace ns { int f(int) { return 0; } int f(double) { return 0; } })");
  Write("c.c", "int in_c(void) { return 0; }");

  ASSERT_EQ(Run({"a.cc", "b.cc", "c.c"}), 0) << output_;

  EXPECT_EQ(Find("ns::f(int)").linkage_name, "_ZN2ns1fEi");
  EXPECT_EQ(CallsOf("use"), Names({"in_c", "ns::f(double)"}));
}

TEST_F(ConstructsTest, ATemplateCallsWhatItsInstancesCall) {
  Analyze("a.cc", R"(
    void g(int) {}
    void g(char) {}
    struct A { void run() {} };
    template <class T> void used(T t) { g(t); }
    template <> void used(double) { if (true) g('c'); }
    template <class T> void unused(T t) { g(t); }
    template <class T> struct Box { void go() { T().run(); } };
    void use() { used(1); Box<A>().go(); })");

  EXPECT_EQ(CallsOf("use"), Names({"Box::go", "used(T)"}));
  EXPECT_EQ(CallsOf("used(T)"), Names({"g(int)"}));
  EXPECT_EQ(Find("used(double)").cyclomatic, 2);
  EXPECT_EQ(CallsOf("unused"), Names({"g(char)", "g(int)"}));
  EXPECT_EQ(CallsOf("Box::go"), Names({"A::run"}));
}

TEST_F(ConstructsTest, LambdasAndLocalClassesAreMeasuredApart) {
  Analyze("a.cc", R"(
    int leaf() { return 0; }
    int f(int a) {
      auto g = [&](int b) {
        return a && b ? [] { return leaf(); }() : 0;
      };
      struct Local { int m() { while (leaf()) {} return 0; } };
      if (a) return g(1);
      return Local().m();
    })");

  EXPECT_EQ(Find("f").cyclomatic, 2);
  EXPECT_EQ(Find("f::lambda#1").cyclomatic, 3);
  EXPECT_EQ(Find("f::Local::m").cyclomatic, 2);
  EXPECT_EQ(CallsOf("f"), Names({"f::Local::m", "f::lambda#1"}));
  EXPECT_EQ(CallsOf("f::lambda#1"), Names({"f::lambda#1::lambda#1"}));
  EXPECT_EQ(CallsOf("f::lambda#1::lambda#1"), Names({"leaf"}));
}

TEST_F(ConstructsTest, ConstructorsAndDestructorsRunUnnamed) {
  Analyze("a.cc", R"(
    int start() { return 0; }
    struct Part { Part() {} ~Part() {} };
    struct Base { Base(int) {} ~Base() {} };
    struct Whole : Base {
      Whole(int a) : Base(a ? 1 : 2) {}
      ~Whole();
      Part part;
      int value = start();
    };
    Whole::~Whole() = default;
    struct Implicit { Part parts[2]; };
    void local() { Whole whole(1); }
    Whole* make() { return new Whole(1); }
    void drop(Whole* whole) { delete whole; }
    void implicit() { Implicit object; })");

  EXPECT_EQ(Find("Whole::Whole").cyclomatic, 2);
  EXPECT_EQ(CallsOf("Whole::Whole"),
            Names({"Base::Base", "Part::Part", "start"}));
  EXPECT_EQ(CallsOf("Whole::~Whole"), Names({"Base::~Base", "Part::~Part"}));
  EXPECT_EQ(CallsOf("local"), Names({"Whole::Whole", "Whole::~Whole"}));
  EXPECT_EQ(CallsOf("make"), Names({"Whole::Whole"}));
  EXPECT_EQ(CallsOf("drop"), Names({"Whole::~Whole"}));
  EXPECT_EQ(CallsOf("implicit"), Names({"Part::Part", "Part::~Part"}));
}

TEST_F(ConstructsTest, AVirtualCallReachesOverridersInEveryFile) {
  Write("shape.h", R"(
    struct Shape { virtual ~Shape() {} virtual int area() = 0; };
    struct Square : Shape { int area() override { return 1; } };)");
  Write("a.cc", R"(#include "shape.h"
    int any(Shape& s) { return s.area(); }
    int exact(Square& s) { return s.Square::area(); }
    int (Shape::*pointer)() = &Shape::area;
    int member(Shape& s) { return (s.*pointer)(); }
    void drop(Shape* s) { delete s; })");
  Write("b.cc", R"(#include "shape.h"
    namespace { struct Tile : Square { ~Tile() {} int area() { return 2; } }; }
    struct Unrelated { virtual int area() { return 3; } };
    template <class B> struct Mix : B { int area() override { return 4; } };)");

  ASSERT_EQ(Run({"a.cc", "b.cc"}), 0) << output_;

  const Names areas = {"*Mix::area", "*Square::area", "*Tile::area"};
  EXPECT_EQ(CallsOf("any"), areas);
  EXPECT_EQ(CallsOf("member"), areas);
  EXPECT_EQ(CallsOf("exact"), Names({"Square::area"}));
  EXPECT_EQ(CallsOf("drop"), Names({"*Shape::~Shape", "*Tile::~Tile"}));
}

TEST_F(ConstructsTest, CallsPassThroughTheStandardLibrary) {
  Analyze("a.cc", R"(
    #include <algorithm>
    #include <functional>
    #include <memory>
    struct Item {
      explicit Item(int) {}
      ~Item() {}
      bool operator<(const Item&) const { return true; }
    };
    void make() { auto item = std::make_unique<Item>(1); }
    void least(Item* items) { std::min_element(items, items + 2); }
    int call(const std::function<int(char)>& f) { return f('a'); }
    int give() { return call([](char) { return 1; }); })");

  EXPECT_EQ(CallsOf("make"), Names({"Item::Item", "Item::~Item"}));
  EXPECT_EQ(CallsOf("least"), Names({"Item::operator<"}));
  EXPECT_EQ(CallsOf("call"), Names({"*give::lambda#1"}));
}

TEST_F(ConstructsTest, VeryLongExpressionsFitTheStack) {
  std::string code = "int f(int a) { return a";
  for (int i = 0; i < 5000; ++i) code += " + (a || a)";

  Analyze("a.c", code + "; }");

  EXPECT_EQ(Find("f").cyclomatic, 5001);
}

TEST_F(ConstructsTest, EverySymbolOfTheBuildsCompilerFindsItsLine) {
  Analyze("a.cc", R"(namespace ns { namespace { int hidden(int) { return 0; } }
    static int local(int a) { return hidden(a); }
    struct A { A(int) {}
      A(char) {}
      virtual ~A() {} };
    template <class T> struct Box { T get() { return T(); }
      operator T() { return T(); }
      template <class U> bool operator<(U) { return true; } };
    template <class T> struct Box<T*> { int get() { return 0; } };
    int use() { A a(1), b('c'); Box<int> box; int i = box; Box<int*>().get();
      auto first = [](int) { return 1; };
      auto second = [](int) { return 2; };
      auto generic = [](auto, auto) { return 3; };
      return second(1) + first(i) + generic(1, 2) + (box < 1) + box.get() +
             Box<char>().get() + local(1); } })");
  ASSERT_EQ(Spawn({CXX_PATH, "-std=c++17", "-c", "a.cc"}), 0) << output_;
  ASSERT_EQ(Spawn({NM_PATH, "--defined-only", "-P", "a.o"}), 0) << output_;
  ProgramModel model;
  for (const absl::string_view line : absl::StrSplit(output_, '\n')) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 2 || fields[0].find("_Z") != 0 ||
        fields[1].find_first_of("tTW") != 0) {
      continue;
    }
    ProgramFunction& function = model.functions.emplace_back();
    function.linkage_name = fields[0];
    function.file = fields[1] == "t" ? "a.cc" : "";
    function.edge_count = 1;
  }

  const ProfileMatch match = ApplyProfile(profile_, model);

  EXPECT_EQ(match.matched, match.instrumented);
  EXPECT_FALSE(match.looks_stale);
  std::map<std::string, uint32_t> lines;
  std::set<uint32_t> distinct;
  for (const ProgramFunction& function : model.functions) {
    lines[DemangleSymbol(function.linkage_name)] = function.line;
    distinct.insert(function.line);
  }
  EXPECT_EQ(distinct.size(), 13u);  // Lines 1 to 13.
  EXPECT_EQ(lines["ns::A::A(char)"], 4u);
  EXPECT_EQ(lines["ns::Box<char>::get()"], 6u);
  EXPECT_EQ(lines["ns::Box<int*>::get()"], 9u);
}

}  // namespace
}  // namespace cerebro::source
