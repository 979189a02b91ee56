// In the suite Own, each body checks that it gets only the values of its
// domains. In Reach, each has a bug that the search is to find behind one.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

#include "cerebro/domains.h"
#include "types.h"

namespace {

using namespace cerebro;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(performance-unnecessary-value-param): users write both.
using sample::Access;
using sample::Point;
using sample::Status;

bool IsUtf8(const std::string& text) {
  for (size_t i = 0; i < text.size();) {
    const auto first = static_cast<unsigned char>(text[i++]);
    const int more = (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0);
    if (first >= 0x80 && (more == 0 || first > 0xF4)) return false;
    unsigned code = more > 0 ? first & 0x3FU >> more : first;
    for (int n = 0; n < more; ++n) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[i++] & 0x3F);
    }
    constexpr unsigned kLeast[] = {0, 0x80, 0x800, 0x10000};
    if (code < kLeast[more] || code > 0x10FFFF || code >> 11 == 0xD800 >> 11)
      return false;
  }
  return true;
}

bool HasOnly(const std::string& text, const char* characters) {
  return text.find_first_not_of(characters) == std::string::npos;
}

CEREBRO_FUZZ_TEST(Own, Numbers, int small, double finite, float unit,
                  int8_t nonzero, double some, int64_t negative, float positive,
                  size_t widened) {
  EXPECT_TRUE(small >= -3 && small <= 40);
  EXPECT_TRUE(std::isfinite(finite));
  EXPECT_TRUE(unit >= 0.25f && unit <= 0.5f);
  EXPECT_TRUE(nonzero != 0 && some != 0 && negative < 0 && positive > 0);
  EXPECT_LE(widened, 9u);
}
CEREBRO_FUZZ_DOMAINS(Own, Numbers, Between(-3, 40), Finite<double>(),
                     Between(0.25f, 0.5f), NonZero<int8_t>(), NonZero<double>(),
                     Negative<int64_t>(), Positive<float>(), Between(0, 9));
CEREBRO_FUZZ_EXAMPLES(Own, Numbers, {40, 1, 0.5f, -1, 2.5, -7, 1.0f, 3});

CEREBRO_FUZZ_TEST(Own, Strings, const std::string& utf8, std::string ascii,
                  std::string_view dna, const char* verb,
                  const std::string& date) {
  EXPECT_TRUE(IsUtf8(utf8) && utf8.size() >= 2 && utf8.size() <= 9);
  for (const char c : ascii) EXPECT_EQ(c & 0x80, 0);
  EXPECT_TRUE(HasOnly(std::string(dna), "ACGT") && dna.size() == 3);
  EXPECT_TRUE(strcmp(verb, "GET") == 0 || strcmp(verb, "GETS") == 0 ||
              *verb == '\0');
  ASSERT_EQ(date.size(), 7u);
  EXPECT_TRUE(HasOnly(date.substr(0, 4), "0123456789") && date[4] == '-' &&
              date.substr(5) >= "01" && date.substr(5) <= "12");
}
CEREBRO_FUZZ_DOMAINS(Own, Strings, Utf8().WithSize(2, 9), Ascii(),
                     StringOf("ACGT").WithSize(3),
                     ElementOf({"GET", "GETS", ""}),
                     Matching(R"(^\d{4}-(0[1-9]|1[0-2])$)"));
CEREBRO_FUZZ_EXAMPLES(Own, Strings, {"\u00E9", "", "CAT", "GET", "2024-02"});

CEREBRO_FUZZ_TEST(Own, Listed, Status status, Access access, unsigned bits,
                  Point point, int either) {
  EXPECT_TRUE(status == Status::kTeapot || status == Status::kMagic);
  EXPECT_EQ(static_cast<int>(access) & ~9, 0);
  EXPECT_TRUE(bits == 0 || bits == 3 || bits == 16 || bits == 19);
  EXPECT_EQ(point.is_set, point.x == 5);
  EXPECT_TRUE(either == -1 || either > 100);
}
CEREBRO_FUZZ_DOMAINS(Own, Listed, ElementOf({Status::kTeapot, Status::kMagic}),
                     FlagsOf({Access::kRead, Access::kRun}), FlagsOf({3U, 16U}),
                     ElementOf<Point>({{5, true}, {6, false}}),
                     Either(Just(-1), Between(101, 200)));

CEREBRO_FUZZ_TEST(Own, Composed, const std::vector<int>& evens,
                  const std::set<char>& letters,
                  const std::map<std::string, std::optional<int>>& table,
                  Point point, std::unique_ptr<int> digit,
                  std::variant<uint8_t, std::string> word) {
  EXPECT_LE(evens.size(), 5u);
  for (const int number : evens) EXPECT_EQ(number % 2, 0);
  EXPECT_GE(letters.size(), 2u);
  for (const auto& [key, value] : table)
    EXPECT_TRUE(HasOnly(key, "xy") && value.value_or(1) > 0);
  EXPECT_TRUE(point.x >= 1 && point.x <= 3 && point.is_set);
  EXPECT_TRUE(digit == nullptr || (*digit >= 0 && *digit <= 9));
  EXPECT_TRUE(word.index() == 0 ? std::get<0>(word) < 5
                                : std::get<1>(word) == "w");
}
CEREBRO_FUZZ_DOMAINS(Own, Composed,
                     VectorOf(Filter([](int n) { return n % 2 == 0; },
                                     Any<int>()))
                         .WithMaxSize(5),
                     SetOf(Between('a', 'z')).WithMinSize(2),
                     MapOf(StringOf("xy"), OptionalOf(Positive<int>())),
                     StructOf<Point>(Between(1, 3), Just(true)),
                     UniquePtrOf(Between(0, 9)),
                     VariantOf(Between<uint8_t>(0, 4), Just("w")));

CEREBRO_FUZZ_TEST(Own, Dependent, const std::vector<int>& numbers, size_t first,
                  size_t last, const std::vector<std::string>& rows) {
  EXPECT_TRUE(first <= last && last < numbers.size());
  for (const std::string& row : rows) EXPECT_EQ(row.size(), rows[0].size());
}
CEREBRO_FUZZ_DOMAINS(
    Own, Dependent, Any<std::vector<int>>(),
    [](const std::vector<int>& numbers) { return IndexOf(numbers); },
    [](const auto& numbers, size_t first) {
      return Between(first, numbers.size() - 1);
    },
    FlatMap([](size_t width) { return VectorOf(Ascii().WithSize(width)); },
            Between<size_t>(0, 4)));
CEREBRO_FUZZ_EXAMPLES(Own, Dependent, {{7, 8}, 0, 1, {"ab", "cd"}});

Domain<std::string> Formulas() {
  return Recursive<std::string>([](const Domain<std::string>& formula) {
    return Either(
        Matching("[0-9]"),
        Map([](const std::string& a,
               const std::string& b) { return "(" + a + "+" + b + ")"; },
            formula, formula));
  });
}

CEREBRO_FUZZ_TEST(Own, Recursive, const std::string& formula) {
  EXPECT_EQ(formula.size(), 1 + 4 * static_cast<size_t>(std::count(
                                        formula.begin(), formula.end(), '+')));
}
CEREBRO_FUZZ_DOMAINS(Own, Recursive, Formulas());

CEREBRO_FUZZ_TEST(Own, Types, Status status, sample::Far far, Access access,
                  sample::OpenFlags flags, sample::Record record,
                  Sized<std::u16string, 1, 3> units,
                  Sized<std::unordered_set<bool>, 2> both,
                  std::unordered_map<int, sample::Packed>,
                  std::complex<float>) {
  EXPECT_TRUE(status == Status::kOk || status == Status::kTeapot ||
              status == Status::kMagic);
  EXPECT_TRUE(far == sample::kBelow || far == sample::kAbove);
  EXPECT_EQ(static_cast<int>(access) & ~11, 0);
  EXPECT_EQ(flags & ~0x100005U, 0u);
  EXPECT_LT(strnlen(record.name, 6), 6u);
  EXPECT_TRUE(!units.empty() && units.size() <= 3);
  EXPECT_EQ(both.size(), 2u);
}

CEREBRO_FUZZ_TEST(Reach, Phrase, const std::string& text, int) {
  EXPECT_EQ(text.find("open sesame!"), std::string::npos);
}
CEREBRO_FUZZ_DOMAINS(Reach, Phrase, PrintableAscii(), Any<int>());

CEREBRO_FUZZ_TEST(Reach, Unicode, const std::string& text,
                  std::u32string wide) {
  EXPECT_FALSE(text.find("na\u00EFve caf\u00E9") != std::string::npos &&
               wide == U"a longer \U0001F600 phrase");
}
CEREBRO_FUZZ_DOMAINS(Reach, Unicode, Utf8(), Any<std::u32string>());

CEREBRO_FUZZ_TEST(Reach, Pattern, const std::string& mail) {
  EXPECT_NE(mail, "root@localhost.org");
}
CEREBRO_FUZZ_DOMAINS(Reach, Pattern, Matching("[a-z]+@[a-z]+\\.(com|org)"));

CEREBRO_FUZZ_TEST(Reach, Double, double x, float y) {
  if (y == 0.3f) {
    EXPECT_NE(x, 1234.5678);
  }
}
CEREBRO_FUZZ_DOMAINS(Reach, Double, Finite<double>(), Between(0.0f, 1.0f));

CEREBRO_FUZZ_TEST(Reach, Wide, const std::wstring& wide,
                  std::u16string narrow) {
  EXPECT_FALSE(wide == L"gr\u00FC\u00DF dich" && narrow == u"\u20ACuro");
}

CEREBRO_FUZZ_TEST(Reach, Enumerators, Status status, Access access,
                  sample::OpenFlags flags) {
  EXPECT_FALSE(status == Status::kMagic &&
               access == (Access::kWrite | Access::kRun) &&
               flags == (sample::kAppend | sample::kSync));
}

CEREBRO_FUZZ_TEST(Reach, Mapped, const std::string& size, int64_t odd) {
  EXPECT_FALSE(size == "4096k" && odd == 86420001);
}
CEREBRO_FUZZ_DOMAINS(
    Reach, Mapped,
    Map([](int count,
           const std::string& unit) { return std::to_string(count) + unit; },
        Between(0, 9999), ElementOf({"b", "k"})),
    Filter([](int64_t n) { return n % 2 != 0; }, Any<int64_t>()));

CEREBRO_FUZZ_TEST(Reach, Drawn, const std::string& text, size_t at, int64_t n) {
  EXPECT_FALSE(text.size() > 3 && at == text.size() - 2 && n == 7654321);
}
CEREBRO_FUZZ_DOMAINS(
    Reach, Drawn, StringOf("ab"),
    [](const auto& text) { return IndexOf(text); },
    [](const auto&, size_t at) { return Between<int64_t>(at, 99999999); });

CEREBRO_FUZZ_TEST(Reach, Derived, sample::Derived derived) {
  EXPECT_FALSE(derived.x == 31337 && !derived.extra &&
               derived.words.size() == 2);
}

// A class with nothing to take apart.
class Celsius {
 public:
  explicit Celsius(int tenths) : tenths_(tenths) {}
  int tenths() const { return tenths_; }

 private:
  int tenths_;
};
void PrintTo(const Celsius& it, std::ostream* stream) {
  *stream << it.tenths() / 10.0 << " degrees";
}

CEREBRO_FUZZ_TEST(Reach, Constructed, const Celsius& heat) {
  EXPECT_LT(heat.tenths(), 375);
}
CEREBRO_FUZZ_DOMAINS(Reach, Constructed, ConstructorOf<Celsius>(Any<int>()));

CEREBRO_FUZZ_TEST(Unspelled, Class, const Celsius& heat) {
  EXPECT_LT(heat.tenths(), 375);
}
CEREBRO_FUZZ_DOMAINS(Unspelled, Class,
                     Map([](int n) { return Celsius(10 * n); },
                         Between(0, 99)));

CEREBRO_FUZZ_TEST(Wrong, Pattern, const std::string&) {}
CEREBRO_FUZZ_DOMAINS(Wrong, Pattern, Matching("a(b"));
CEREBRO_FUZZ_TEST(Wrong, Bounds, int) {}
CEREBRO_FUZZ_DOMAINS(Wrong, Bounds, Between(5, 1));
CEREBRO_FUZZ_TEST(Wrong, Example, const std::string&) {}
CEREBRO_FUZZ_DOMAINS(Wrong, Example, StringOf("ab"));
CEREBRO_FUZZ_EXAMPLES(Wrong, Example, {"abc"});
CEREBRO_FUZZ_TEST(Wrong, Drawn, int, const std::string&) {}
CEREBRO_FUZZ_DOMAINS(Wrong, Drawn, Any<int>(),
                     [](int) { return Matching("["); });
CEREBRO_FUZZ_TEST(Wrong, Endless, int) {}
CEREBRO_FUZZ_DOMAINS(Wrong, Endless,
                     Recursive<int>([](const Domain<int>& self) {
                       return Either(self, Just(1));
                     }));

// Calls whose arguments depend on what the earlier ones did.
class Shelf : public testing::Test {
 protected:
  void Build(size_t room) { room_ = room; }
  void Add(const std::string& title) { titles_.push_back(title); }
  bool HasRoom() const { return titles_.size() < room_; }
  void Take(size_t index) {
    has_gap_ |= index > 0 && index + 1 < titles_.size();
    titles_.erase(titles_.begin() + static_cast<ptrdiff_t>(index));
  }
  void IsTidy() const { EXPECT_FALSE(has_gap_); }

  size_t room_ = 0;
  std::vector<std::string> titles_;
  bool has_gap_ = false;
};

CEREBRO_FUZZ_SEQUENCE(Shelf, StaysTidy) {
  CEREBRO_CALL(Build).First().With(Between(0, 50));
  CEREBRO_CALL(Add).With(Matching("[A-Z]")).If(&Self::HasRoom);
  CEREBRO_CALL(Take).With([](const auto& it) { return IndexOf(it.titles_); });
  CEREBRO_INVARIANT(IsTidy);
}

template <typename T>
class Typed : public testing::Test {};
using Widths = testing::Types<int8_t, uint16_t>;
TYPED_TEST_SUITE(Typed, Widths, );

CEREBRO_TYPED_FUZZ_TEST(Typed, StaysSmall, TypeParam number) {
  EXPECT_LT(number, 300);
}
CEREBRO_FUZZ_DOMAINS(Typed, StaysSmall, Positive<TypeParam>());
CEREBRO_FUZZ_EXAMPLES(Typed, StaysSmall, {TypeParam{1}});
CEREBRO_FUZZ_SETTINGS(Typed, StaysSmall).Runs(400);

}  // namespace

// NOLINTEND(performance-unnecessary-value-param)
