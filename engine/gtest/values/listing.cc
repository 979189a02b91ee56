#include "engine/gtest/values/listing.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/gtest/values/literals.h"
#include "engine/gtest/values/names.h"

namespace cerebro::gtest {
namespace {

constexpr size_t kIndent = 2;
constexpr long kFirstWithDesignators = 202002;

class Lister {
 public:
  Lister(const internal::FuzzTest& test, const Type& arguments,
         const Value& value, const Remarks* remarks)
      : test_(test),
        arguments_(arguments),
        value_(value),
        options_({remarks, test.standard >= kFirstWithDesignators}) {}

  std::string Declarations(bool is_for_file) const {
    const std::vector<absl::string_view> written = SplitList(test_.parameters);
    std::string text;
    for (size_t i = 0; i < value_.parts.size(); ++i) {
      const Type& type = *arguments_.parts[i];
      const bool is_flat = is_for_file && !AnyPart(type, [](const Type& part) {
                             return part.shape.style > Shape::kCustom;
                           });
      // A macro may stand for several parameters.
      const bool is_written =
          written.size() == value_.parts.size() && *test_.parameters != '\0';
      std::string declaration =
          is_written ? std::string{written[i]} : type.name();
      if (!is_written || (!is_flat && ParameterName(declaration).empty()))
        absl::StrAppend(&declaration, " argument", i + 1);
      // A variable cannot be a mutable reference to a literal.
      if (!absl::StartsWith(declaration, "const ")) {
        absl::StrReplaceAll({{" &", " "}, {"& ", " "}, {"&& ", " "}},
                            &declaration);
      }
      Speller::Options options = options_;
      options.has_comments = !is_flat;
      Speller speller(options);
      Phrase phrase = speller.Literal(type, value_.parts[i]);
      phrase.open.insert(0, declaration + " = ");
      text += Statement(std::move(phrase), speller, is_flat, kIndent);
    }
    return text;
  }

  std::string Example() const {
    if (test_.parameters == nullptr || absl::StrContains(test_.suite, '/'))
      return "";
    Speller speller(options_);
    Phrase list =
        test_.is_of_fuzztest
            ? Phrase{Phrase::kList, ".WithSeeds({{", {}, "}})"}
            : Phrase{Phrase::kList,
                     absl::StrCat("CEREBRO_FUZZ_EXAMPLES(", test_.suite, ", ",
                                  test_.name, ", {"),
                     {},
                     "});"};
    for (size_t i = 0; i < value_.parts.size(); ++i)
      list.items.push_back(
          speller.Typed(*arguments_.parts[i], value_.parts[i]));
    return speller.is_exact() ? list.LaidOut(kIndent) : "";
  }

  // The invariants stand last in the arguments, and so in the program.
  std::string Program() const {
    std::string text = absl::StrCat("  TEST_F(", test_.suite, ", ", test_.name,
                                    "Regression) {\n");
    for (size_t i = 0; i < value_.parts.size(); ++i) {
      const Type& type = *arguments_.parts[i];
      if (!type.is_list()) {
        text += Call(type, value_.parts[i]);
        continue;
      }
      for (const Value& choice : value_.parts[i].parts)
        text += Call(type.parts[0]->part(choice, 0), choice.parts[0]);
    }
    return text + "  }\n";
  }

 private:
  std::string Call(const Type& type, const Value& value) const {
    Speller speller(options_);
    const Remark* remark = speller.RemarkOn(value);
    if (options_.remarks != nullptr &&
        (remark == nullptr || !remark->is_called))
      return "";
    Phrase call = speller.Literal(type, value);
    return Statement(std::move(call), speller, false, 2 * kIndent);
  }

  static std::string Statement(Phrase phrase, const Speller& speller,
                               bool is_flat, size_t indent) {
    phrase.close += ";";
    const std::string margin(indent, ' ');
    if (is_flat) return absl::StrCat(margin, phrase.OnOneLine(), "\n");
    if (speller.is_exact()) return phrase.LaidOut(indent);
    std::string comment;
    for (absl::string_view line :
         absl::StrSplit(phrase.LaidOut(0), '\n', absl::SkipEmpty()))
      absl::StrAppend(&comment, margin, "// ", line, "\n");
    return comment;
  }

  const internal::FuzzTest& test_;
  const Type& arguments_;
  const Value& value_;
  const Speller::Options options_;
};

}  // namespace

std::string List(Listing listing, const internal::FuzzTest& test,
                 const Type& arguments, const Value& value,
                 const Remarks* remarks) {
  const Lister lister(test, arguments, value, remarks);
  if (listing == Listing::kAsExample) return lister.Example();
  if (test.parameters == nullptr) return lister.Program();
  return lister.Declarations(listing == Listing::kForFile);
}

}  // namespace cerebro::gtest
