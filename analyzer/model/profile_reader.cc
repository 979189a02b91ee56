// ParseProfile. It reads JSON events and builds no tree, because it runs each
// time a fuzzer starts.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/model/profile.h"
#include "analyzer/model/profile_text.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

// The format needs four levels; the rest is room for unknown fields.
constexpr int kMaxDepth = 32;
// Far above any real function, and low enough that sums stay finite.
constexpr double kMaxMetric = 1e12;
constexpr size_t kMaxQuotedLength = 160;

// The number of containers around a value of each kind.
constexpr int kHeaderDepth = 1;
constexpr int kFunctionDepth = 2;
constexpr int kFieldDepth = 3;

enum class Type { kNull, kBool, kNumber, kString, kArray, kObject };

// A scalar, or the start of a container.
struct Value {
  Type type;
  double number = 0;
  std::string* text = nullptr;
};

// A function whose calls are still names.
struct Entry {
  ProfileFunction function;
  std::vector<std::string> calls;
  std::vector<std::string> indirect_calls;
  bool has_cyclomatic = false;
  bool has_bugs = false;
};

absl::Status Damaged(absl::string_view problem) {
  return absl::InvalidArgumentError(
      absl::StrCat("not a valid profile: ", problem,
                   "; write it again with cerebro-analyze"));
}

std::string Printable(absl::string_view text) {
  return absl::CHexEscape(text.substr(0, kMaxQuotedLength));
}

// Reads on after a wrong field, since the version may come last, and a later
// version explains any other problem.
class Reader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  bool null() override { return Scalar({Type::kNull}); }
  bool boolean(bool value) override {
    return Scalar({Type::kBool, value ? 1.0 : 0.0});
  }
  bool number_integer(int64_t value) override {
    return Scalar({Type::kNumber, static_cast<double>(value)});
  }
  bool number_unsigned(uint64_t value) override {
    return Scalar({Type::kNumber, static_cast<double>(value)});
  }
  bool number_float(double value, const std::string& /*text*/) override {
    return Scalar({Type::kNumber, value});
  }
  bool string(std::string& value) override {
    return Scalar({Type::kString, 0, &value});
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Type::kObject); }
  bool start_array(size_t /*size*/) override { return Open(Type::kArray); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& key) override {
    key_ = key;
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    absl::string_view message = error.what();
    message.remove_prefix(message.find(' ') + 1);  // The library's error code.
    message = message.substr(0, message.find("; last read"));
    Fail(ToUtf8(message.substr(0, kMaxQuotedLength)));
    return false;
  }

  absl::StatusOr<std::vector<Entry>> Finish() && {
    if (version_ > kProfileVersion) {
      return absl::FailedPreconditionError(
          absl::StrCat("the profile has format version ", version_,
                       ", but this Cerebro reads version ", kProfileVersion,
                       "; upgrade Cerebro, or write the profile again with the "
                       "cerebro-analyze that came with it"));
    }
    if (!has_functions_) Fail("it has no \"functions\" array");
    if (version_ == 0) Fail("it has no \"version\"");
    if (!problem_.empty()) return Damaged(problem_);
    return std::move(entries_);
  }

 private:
  bool Scalar(const Value& value) {
    if (!skip_above_) Accept(value);
    return true;
  }

  bool Open(Type type) {
    if (!skip_above_ && !Accept({type})) skip_above_ = depth_;
    if (++depth_ <= kMaxDepth) return true;
    Fail("it is nested too deeply");
    return false;
  }

  bool Close() {
    --depth_;
    if (skip_above_) {
      if (depth_ == *skip_above_) skip_above_.reset();
    } else if (depth_ == kFunctionDepth) {
      FinishFunction();
    }
    return true;
  }

  // These return whether a container's contents are wanted.
  bool Accept(const Value& value) {
    if (depth_ == 0) {
      return value.type == Type::kObject || Fail("it is not a JSON object");
    }
    if (depth_ == kHeaderDepth) return AcceptHeader(value);
    if (depth_ == kFunctionDepth) {
      entries_.emplace_back();
      return value.type == Type::kObject || FailInFunction("is not an object");
    }
    if (depth_ == kFieldDepth) return AcceptField(value);
    if (value.type != Type::kString) return Expected("an array of strings");
    list_->push_back(*value.text);
    return false;
  }

  bool AcceptHeader(const Value& value) {
    if (key_ == "functions") {
      if (has_functions_) return Fail("it has two \"functions\" arrays");
      has_functions_ = value.type == Type::kArray;
      return has_functions_;
    }
    if (key_ == "version") {
      if (!IsWhole(value) || value.number < 1) {
        return Fail("\"version\" must be a whole number from 1");
      }
      version_ = static_cast<uint32_t>(value.number);
    } else if (key_ == "format" &&
               (value.type != Type::kString || *value.text != kProfileFormat)) {
      Fail(absl::StrCat("\"format\" must be \"", kProfileFormat, "\""));
    }
    return false;
  }

  bool AcceptField(const Value& value) {
    if (value.type == Type::kNull) return false;
    Entry& entry = entries_.back();
    ProfileFunction& function = entry.function;
    const absl::string_view key = key_;
    if (key == "calls") return StartList(value, entry.calls);
    if (key == "indirect_calls") return StartList(value, entry.indirect_calls);
    if (key == "units") return StartList(value, function.units);
    if (key == "other_linkage_names") {
      return StartList(value, function.other_linkage_names);
    }
    if (key == "name") {
      Read(value, function.name);
    } else if (key == "linkage_name") {
      Read(value, function.linkage_name);
    } else if (key == "file") {
      Read(value, function.file);
    } else if (key == "line") {
      Read(value, function.line);
    } else if (key == "local") {
      Read(value, function.is_local);
    } else if (key == "inline") {
      Read(value, function.is_inline);
    } else if (key == "cyclomatic") {
      Read(value, function.cyclomatic);
      entry.has_cyclomatic = true;
    } else if (key == "halstead_bugs") {
      Read(value, function.halstead_bugs);
      entry.has_bugs = true;
    }
    return false;
  }

  bool StartList(const Value& value, std::vector<std::string>& list) {
    list_ = &list;
    return value.type == Type::kArray || Expected("an array of strings");
  }

  static bool IsWhole(const Value& value) {
    return value.type == Type::kNumber && value.number >= 0 &&
           value.number <= UINT32_MAX &&
           value.number == std::floor(value.number);
  }

  bool Read(const Value& value, std::string& field) {
    if (value.type != Type::kString) return Expected("a string");
    field = *value.text;
    return true;
  }
  bool Read(const Value& value, bool& field) {
    if (value.type != Type::kBool) return Expected("true or false");
    field = value.number != 0;
    return true;
  }
  bool Read(const Value& value, uint32_t& field) {
    if (!IsWhole(value)) return Expected("a whole number from 0");
    field = static_cast<uint32_t>(value.number);
    return true;
  }
  bool Read(const Value& value, double& field) {
    if (value.type != Type::kNumber || value.number < 0 ||
        value.number > kMaxMetric) {
      return Expected("a number from 0 to 1e12");
    }
    field = value.number;
    return true;
  }

  void FinishFunction() {
    Entry& entry = entries_.back();
    ProfileFunction& function = entry.function;
    if (function.name.empty()) function.name = function.linkage_name;
    if (function.name.empty()) FailInFunction("has no \"name\"");
    if (!entry.has_cyclomatic) FailInFunction("has no \"cyclomatic\"");
    if (!entry.has_bugs) FailInFunction("has no \"halstead_bugs\"");
  }

  // These keep the first problem, and return false.
  bool Fail(absl::string_view problem) {
    if (problem_.empty()) problem_ = std::string{problem};
    return false;
  }
  bool FailInFunction(absl::string_view problem) {
    const std::string name = Printable(entries_.back().function.name);
    return Fail(absl::StrCat("function ", entries_.size(),
                             name.empty() ? "" : " (" + name + ")", " ",
                             problem));
  }
  bool Expected(absl::string_view what) {
    return FailInFunction(
        absl::StrCat("has a \"", Printable(key_), "\" that is not ", what));
  }

  int depth_ = 0;
  std::optional<int> skip_above_;  // Set inside an unwanted container.
  std::string key_;
  std::vector<std::string>* list_ = nullptr;  // In the last entry.
  std::vector<Entry> entries_;
  uint32_t version_ = 0;
  bool has_functions_ = false;
  std::string problem_;
};

template <typename T>
void SortUnique(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

Profile ResolveCalls(std::vector<Entry> entries) {
  Profile profile;
  profile.functions.reserve(entries.size());
  for (Entry& entry : entries) {
    profile.functions.push_back(std::move(entry.function));
  }
  const CallNames names(profile);
  for (size_t i = 0; i < entries.size(); ++i) {
    ProfileFunction& function = profile.functions[i];
    const absl::flat_hash_set<absl::string_view> indirect(
        entries[i].indirect_calls.begin(), entries[i].indirect_calls.end());
    for (const std::string& call : entries[i].calls) {
      const std::optional<uint32_t> callee = names.Resolve(function, call);
      if (!callee) {
        function.external_calls.push_back(call);
      } else if (indirect.contains(call)) {
        function.indirect_calls.push_back(*callee);
      } else {
        function.direct_calls.push_back(*callee);
      }
    }
    SortUnique(function.direct_calls);
    SortUnique(function.indirect_calls);
    SortUnique(function.external_calls);
    // Two spellings may name one callee.
    std::erase_if(function.indirect_calls, [&](uint32_t callee) {
      return std::binary_search(function.direct_calls.begin(),
                                function.direct_calls.end(), callee);
    });
  }
  return profile;
}

}  // namespace

absl::StatusOr<Profile> ParseProfile(absl::string_view text) {
  if (absl::StripAsciiWhitespace(text).empty()) return Damaged("it is empty");
  // The JSON library would take a zero byte for the end of the file.
  if (absl::StrContains(text, '\0')) {
    return Damaged("it holds zero bytes, so it is binary or UTF-16, not UTF-8");
  }
  Reader reader;
  nlohmann::json::sax_parse(text.begin(), text.end(), &reader,
                            nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
  absl::StatusOr<std::vector<Entry>> entries = std::move(reader).Finish();
  if (!entries.ok()) return entries.status();
  return ResolveCalls(*std::move(entries));
}

}  // namespace cerebro
