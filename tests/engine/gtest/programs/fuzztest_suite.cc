// A suite as one writes it for FuzzTest. In Own, each property checks that it
// gets only the values of its domains. In Finds, each has a bug.

#include "fuzztest/fuzztest.h"
#include "fuzztest/googletest_fixture_adapter.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/type.pb.h"

namespace {

// NOLINTBEGIN(performance-unnecessary-value-param): users write both.
using namespace fuzztest;  // NOLINT(google-build-using-namespace)
namespace pb = google::protobuf;

bool HasOnly(std::string_view text, const char* characters) {
  return text.find_first_not_of(characters) == std::string::npos;
}

// No compare gives it away.
bool IsSecret(std::string_view text) {
  return std::hash<std::string_view>()(text) ==
         std::hash<std::string_view>()("swordfish");
}

TEST(Own, SharesItsSuiteWithAPlainTest) {}

void Scalars(size_t small, int overlap, int flags, std::string_view word,
             const std::string& digits) {
  EXPECT_LE(small, 9u);
  EXPECT_TRUE(overlap != 0 && std::abs(overlap) <= 3);
  EXPECT_EQ(flags & ~5, 0);
  EXPECT_TRUE(HasOnly(word, "abc!") && !word.empty());
  EXPECT_TRUE(HasOnly(digits, "0123456789") && digits.size() == 2);
}
FUZZ_TEST(Own, Scalars)
    .WithDomains(InRange(0, 9), OverlapOf(NonZero<int>(), InRange(-3, 3)),
                 BitFlagCombinationOf({1, 4}),
                 NonEmpty(StringOf(OneOf(InRange('a', 'c'), Just('!')))),
                 InRegexp("[0-9]{2}"))
    .WithSeeds({{9, -3, 5, "c!", "00"}});

void Containers(const std::vector<int>& evens, const std::vector<int>& unique,
                std::array<int, 2> ones, std::optional<int> some,
                std::variant<int, int> either) {
  EXPECT_EQ(std::count_if(evens.begin(), evens.end(),
                          [](int n) { return n % 2 == 0; }),
            30);
  EXPECT_EQ(std::set<int>(unique.begin(), unique.end()).size(), 4u);
  EXPECT_EQ(ones[0] + ones[1] + some.value(), 3);
  EXPECT_EQ(either.index() == 0 ? std::get<0>(either) : -std::get<1>(either),
            1);
}
FUZZ_TEST(Own, Containers)
    .WithDomains(VectorOf(Filter([](int n) { return n % 2 == 0; },
                                 InRange(0, 99)))
                     .WithSize(30),
                 UniqueElementsVectorOf(InRange(1, 4)).WithSize(4),
                 ArrayOf<2>(Just(1)), NonNull(OptionalOf(Just(1))),
                 VariantOf(Just(1), Just(-1)));

void Abseil(absl::Duration, absl::Status status) {
  EXPECT_LE(static_cast<int>(status.code()), 16);
}
FUZZ_TEST(Own, Abseil)
    .WithSeeds({{-absl::Milliseconds(1), absl::NotFoundError("")}});

void Fields(const pb::Type& type) {
  EXPECT_TRUE(type.name().size() == 2 && type.oneofs().empty() &&
              type.has_source_context());
  ASSERT_EQ(type.fields_size(), 2);
  for (const pb::Field& field : type.fields())
    EXPECT_TRUE(field.number() >= 1 && field.number() <= 5 &&
                field.options().empty());
}
FUZZ_TEST(Own, Fields)
    .WithDomains(Arbitrary<pb::Type>()
                     .WithRepeatedFieldsUnset()
                     .WithInt32Fields(InRange(1, 5))
                     .WithOptionalFieldsAlwaysSet()
                     .WithStringField("name", AsciiString().WithSize(2))
                     .WithRepeatedFieldSize("fields", 2));

void Oneof(const pb::Value& value) {
  EXPECT_TRUE(value.kind_case() != 0 && !value.has_bool_value());
}
FUZZ_TEST(Own, Oneof)
    .WithDomains(Arbitrary<pb::Value>()
                     .WithOneofAlwaysSet("kind")
                     .WithFieldUnset("bool_value"));

struct Counter : testing::Test {
  void SetUp() override { count = 1; }
  int count = 0;
};
struct OwnEach : PerIterationFixtureAdapter<Counter> {
  void IsFresh(int) { EXPECT_EQ(count++, 1); }
};
FUZZ_TEST_F(OwnEach, IsFresh);

int inputs = 0;
struct OwnOnce : PerFuzzTestFixtureAdapter<Counter> {
  void IsShared(int) { EXPECT_EQ(count++, ++inputs); }
};
FUZZ_TEST_F(OwnOnce, IsShared);

struct OwnRunners : FuzzTestRunnerFixture, IterationRunnerFixture {
  void FuzzTestRunner(absl::AnyInvocable<void() &&> run) override {
    steps += "test ";
    std::move(run)();
  }
  void FuzzTestIterationRunner(absl::AnyInvocable<void() &&> run) override {
    steps += "input";
    std::move(run)();
  }
  void IsInside(int) const { EXPECT_EQ(steps, "test input"); }

  std::string steps;
};
FUZZ_TEST_F(OwnRunners, IsInside);

struct Tree {
  std::vector<Tree> children;
};
void Recursion(const Tree& tree) {
  EXPECT_FALSE(tree.children.size() == 2 && !tree.children[1].children.empty());
}
Domain<Tree> Trees() {
  DomainBuilder builder;
  builder.Set<Tree>("tree",
                    StructOf<Tree>(VectorOf(builder.Get<Tree>("tree"))));
  return std::move(builder).Finalize<Tree>("tree");
}
FUZZ_TEST(Finds, Recursion).WithDomains(Trees());

void Spread(int number, const std::string& word) {
  EXPECT_FALSE(number == 31337 && word == "ab");
}
FUZZ_TEST(Finds, Spread).WithDomains(TupleOf(Arbitrary<int>(), String()));

void Words(std::string_view text) { EXPECT_FALSE(IsSecret(text)); }
FUZZ_TEST(Finds, Words).WithDomains(String().WithDictionary([] {
  return ReadDictionaryFromFile("words");
}));

constexpr auto& Files = Words;
FUZZ_TEST(Finds, Files).WithSeeds([] {
  return ReadFilesFromDirectory("files");
});

// It takes a change of the seed, which so must have been traced back.
void Reversed(std::pair<std::string, int> pair) {
  EXPECT_FALSE(IsSecret(pair.first) && pair.second != 1);
}
FUZZ_TEST(Finds, Reversed)
    .WithDomains(ReversibleFlatMap(
        [](size_t size) {
          return PairOf(String().WithSize(size), InRange(1, 2));
        },
        [](const auto& pair) {
          return std::optional(std::tuple(pair.first.size()));
        },
        InRange<size_t>(0, 20)))
    .WithSeeds({std::pair<std::string, int>("swordfish", 1)});

struct FindsSeeds {
  std::vector<std::tuple<std::string>> Seeds() { return {{word}}; }
  void OfItsFixture(const std::string& text) { EXPECT_FALSE(IsSecret(text)); }

  std::string word = "swordfish";
};
FUZZ_TEST_F(FindsSeeds, OfItsFixture).WithSeeds(&FindsSeeds::Seeds);

void Message(const pb::Field& field) { EXPECT_NE(field.number(), 4242); }
FUZZ_TEST(Finds, Message)
    .WithDomains(Arbitrary<pb::Field>().WithFieldUnset("options"));

constexpr auto& Field = Message;
FUZZ_TEST(Wrong, Field)
    .WithDomains(Arbitrary<pb::Field>().WithInt32Field("name", Just(1)));

void Seed(int number) {
  EXPECT_NE(number, 10);
  SkipTestsOrCurrentInput();
}
FUZZ_TEST(Wrong, Seed)
    .WithDomains(OneOf(InRange(1, 9), Just(11)))
    .WithSeeds({10});

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace
