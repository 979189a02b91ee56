#include "analyzer/source/compile_database.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "analyzer/source/files.h"
#include "engine/base/text.h"

namespace cerebro::source {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr absl::string_view kHowToMake =
    "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- "
    "make` for other builds";

// Build tools copy paths into the JSON byte for byte, UTF-8 or not. A stray
// byte passes the parser as this noncharacter and the byte's low seven bits.
constexpr absl::string_view kStrayByte = "\xEF\xB7\x90";

std::string HideStrayBytes(absl::string_view text) {
  return ReplaceStrayBytes(text, [](unsigned char byte) {
    return absl::StrCat(kStrayByte, "\\u",
                        absl::Hex(byte & 0x7F, absl::kZeroPad4));
  });
}

std::string BytesOf(const Json& value) {
  absl::string_view text = value.get_ref<const std::string&>();
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool stray = text.size() > kStrayByte.size() &&
                       absl::ConsumePrefix(&text, kStrayByte);
    bytes.push_back(static_cast<char>(text[0] | (stray ? 0x80 : 0)));
  }
  return bytes;
}

std::optional<std::string> StringField(const Json& entry, const char* key) {
  const auto it = entry.find(key);
  if (it == entry.end() || !it->is_string()) return std::nullopt;
  return BytesOf(*it);
}

// Learns why a text is not JSON, which the parser otherwise tells by throwing.
class ErrorFinder : public nlohmann::detail::json_sax_acceptor<Json> {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    message = error.what();
    message.erase(0, message.find(' ') + 1);  // The library's error code.
    message = message.substr(0, message.find("; last read"));
    return false;
  }

  std::string message;
};

absl::StatusOr<std::vector<std::string>> ReadArguments(const Json& entry) {
  const auto list = entry.find("arguments");
  if (list == entry.end() || list->is_null() ||
      (list->empty() && entry.contains("command"))) {
    const std::optional<std::string> command = StringField(entry, "command");
    if (command) return SplitCommand(*command);
    return absl::InvalidArgumentError("it needs \"command\" or \"arguments\"");
  }
  if (!list->is_array() ||
      !std::all_of(list->begin(), list->end(),
                   [](const Json& word) { return word.is_string(); })) {
    return absl::InvalidArgumentError(
        "\"arguments\" must be an array of strings");
  }
  std::vector<std::string> arguments;
  for (const Json& word : *list) arguments.push_back(BytesOf(word));
  return arguments;
}

absl::StatusOr<CompileCommand> ReadEntry(const Json& entry,
                                         const std::string& base) {
  const std::optional<std::string> file = StringField(entry, "file");
  if (!file || file->empty()) {
    return absl::InvalidArgumentError("it needs a \"file\"");
  }
  absl::StatusOr<std::vector<std::string>> arguments = ReadArguments(entry);
  if (!arguments.ok()) return arguments.status();
  if (arguments->empty()) {
    return absl::InvalidArgumentError("its command is empty");
  }
  const std::string directory =
      RealPath(base, StringField(entry, "directory").value_or("."));
  // Links stay: the compiler looks for includes beside the link.
  return CompileCommand{directory, fs::path(directory) / *file,
                        *std::move(arguments)};
}

}  // namespace

absl::StatusOr<std::vector<std::string>> SplitCommand(absl::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  while (!text.empty()) {
    if (quote != '\'' && (absl::ConsumePrefix(&text, "\\\n") ||
                          absl::ConsumePrefix(&text, "\\\r\n"))) {
      continue;
    }
    const char c = text[0];
    text.remove_prefix(1);
    if (quote == 0 && absl::ascii_isspace(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (c == '\\' && quote != '\'' && !text.empty() &&
               (quote == 0 || absl::StrContains("\"\\$`", text[0]))) {
      words.back().push_back(text[0]);
      text.remove_prefix(1);
    } else {
      words.back().push_back(c);
    }
  }
  if (quote != 0) return absl::InvalidArgumentError("a quote is not closed");
  return words;
}

absl::StatusOr<std::vector<CompileCommand>> ReadCompileDatabase(
    const std::string& path) {
  std::error_code error;
  const std::string file =
      fs::is_directory(path, error)
          ? (fs::path(path) / "compile_commands.json").string()
          : path;
  const absl::StatusOr<std::string> bytes = ReadTextFile(file);
  if (!bytes.ok()) {
    return absl::NotFoundError(
        absl::StrCat(bytes.status().message(),
                     ". -p needs a compile_commands.json: ", kHowToMake));
  }
  const std::string text = HideStrayBytes(*bytes);
  if (NestsTooDeeply(text)) {
    return absl::InvalidArgumentError(absl::StrCat(
        file, " nests far deeper than a compile_commands.json: ", kHowToMake));
  }
  const Json entries = Json::parse(text, nullptr, /*allow_exceptions=*/false,
                                   /*ignore_comments=*/true);
  if (entries.is_discarded()) {
    ErrorFinder finder;
    Json::sax_parse(text, &finder, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    return absl::InvalidArgumentError(
        absl::StrCat(file, " is not valid JSON: ", finder.message));
  }
  if (!entries.is_array() || entries.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        file, " does not hold an array of compile commands. ", kHowToMake));
  }
  const std::string base = fs::path(RealPath(".", file)).parent_path();
  std::vector<CompileCommand> commands;
  for (const Json& entry : entries) {
    absl::StatusOr<CompileCommand> command = ReadEntry(entry, base);
    if (!command.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(file, ": entry ", commands.size() + 1,
                       " is not valid: ", command.status().message()));
    }
    commands.push_back(*std::move(command));
  }
  return commands;
}

}  // namespace cerebro::source
