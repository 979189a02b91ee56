#include "engine/run_dir/records.h"

#include <sha1.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "analyzer/model/profile_text.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxFileBytes = size_t{4} << 30;
// Above any real figure, and low enough that sums do not overflow.
constexpr double kMaxNumber = 1e15;

// Each visits a record's fields in the order of the file. A line without the
// first one is not such a record.
#define FIELD(name) visit(#name, record.name)
void ForEachField(RunInfo& record, auto& visit) {
  FIELD(format), FIELD(version), FIELD(engine), FIELD(state), FIELD(session);
  FIELD(host), FIELD(directory), FIELD(arguments), FIELD(schedule);
  FIELD(workers), FIELD(length_limit), FIELD(objects), FIELD(object_sha1s);
}
void ForEachField(StatsSample& record, auto& visit) {
  FIELD(seconds), FIELD(runs), FIELD(unix_time), FIELD(session), FIELD(edges);
  FIELD(features), FIELD(functions), FIELD(seeds), FIELD(corpus_bytes);
  FIELD(potential), FIELD(findings), FIELD(rss_mb);
}
void ForEachField(FindingRecord& record, auto& visit) {
  FIELD(kind), FIELD(frames), FIELD(artifact_kind), FIELD(state), FIELD(count);
  FIELD(first_seconds), FIELD(exit_status), FIELD(file), FIELD(artifact);
  FIELD(input_base64), FIELD(report);
}
void ForEachField(QueueEntry& record, auto& visit) {
  FIELD(sha1), FIELD(size), FIELD(cost), FIELD(edges), FIELD(new_edge);
  FIELD(complexity), FIELD(rank), FIELD(potential), FIELD(score), FIELD(runs);
  FIELD(depth);
}
void ForEachField(FunctionRecord& record, auto& visit) {
  FIELD(id), FIELD(name), FIELD(file), FIELD(line), FIELD(object);
  FIELD(offset), FIELD(covered), FIELD(edges), FIELD(seeds), FIELD(cyclomatic);
  FIELD(complexity), FIELD(potential), FIELD(calls), FIELD(caller);
  FIELD(call_offset), FIELD(nearest_seed);
}
#undef FIELD

// Builds no tree, since a fuzzer is waiting.
class Writer {
 public:
  explicit Writer(std::string& text) : text_(text) {}

  template <typename Value>
  void operator()(const char* name, const Value& value) {
    absl::StrAppend(&text_, std::exchange(lead_, ",\""), name, "\":");
    Put(value);
  }

 private:
  void Put(bool value) { text_ += value ? "true" : "false"; }
  void Put(int64_t value) { absl::StrAppend(&text_, value); }
  void Put(double value) {
    if (value >= 1000 && value < kMaxNumber) {
      absl::StrAppendFormat(&text_, "%.3f", value);
    } else {
      absl::StrAppend(&text_, value > 0 && value < kMaxNumber ? value : 0);
    }
  }
  void Put(const std::string& value) {
    text_ += '"';
    for (char c : ToUtf8(value)) {
      if (c == '\n') {
        text_ += "\\n";
      } else if (absl::ascii_iscntrl(c)) {
        absl::StrAppendFormat(&text_, "\\u%04x", c);
      } else {
        if (c == '"' || c == '\\') text_ += '\\';
        text_ += c;
      }
    }
    text_ += '"';
  }
  template <typename Item>
  void Put(const std::vector<Item>& items) {
    text_ += '[';
    for (const Item& item : items) {
      if (&item != items.data()) text_ += ',';
      Put(item);
    }
    text_ += ']';
  }

  std::string& text_;
  const char* lead_ = "{\"";
};

// Leaves a missing field at its default, and ignores unknown ones.
class Reader {
 public:
  explicit Reader(absl::string_view line)
      : object_(Json::parse(line.begin(), line.end(), nullptr,
                            /*allow_exceptions=*/false)) {}

  template <typename Value>
  void operator()(const char* name, Value& value) {
    const auto field = object_.find(name);
    is_sound_ &= field == object_.end() ? !is_first_ : Get(*field, value);
    is_first_ = false;
  }

  bool is_sound() const { return is_sound_; }

 private:
  template <typename Value>
  static bool GetIf(bool fits, const Json& json, Value& value) {
    if (fits) value = json.get<Value>();
    return fits;
  }
  static bool IsInRange(const Json& json) {
    return json.is_number() && json.get<double>() > -kMaxNumber &&
           json.get<double>() < kMaxNumber;
  }
  static bool Get(const Json& json, bool& value) {
    return GetIf(json.is_boolean(), json, value);
  }
  static bool Get(const Json& json, int64_t& value) {
    return GetIf(IsInRange(json), json, value);
  }
  static bool Get(const Json& json, double& value) {
    return GetIf(IsInRange(json), json, value);
  }
  static bool Get(const Json& json, std::string& value) {
    return GetIf(json.is_string(), json, value);
  }
  template <typename Item>
  static bool Get(const Json& json, std::vector<Item>& items) {
    return json.is_array() &&
           std::all_of(json.begin(), json.end(), [&items](const Json& item) {
             return Get(item, items.emplace_back());
           });
  }

  const Json object_;
  bool is_first_ = true;
  bool is_sound_ = true;
};

}  // namespace

template <typename Record>
void AppendRecord(const Record& record, std::string& text) {
  Writer writer(text);
  // One list of fields serves both ways; the writer changes nothing.
  ForEachField(const_cast<Record&>(record), writer);
  text += "}\n";
}

template <typename Record>
std::vector<Record> ReadRecords(const std::string& directory,
                                std::vector<std::string>& problems) {
  const std::string path = JoinPath(directory, Record::kFile);
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxFileBytes);
  if (!text.ok()) {
    if (!absl::IsNotFound(text.status())) {
      problems.emplace_back(text.status().message());
    }
    return {};
  }
  std::vector<Record> records;
  size_t damaged = 0;
  for (absl::string_view line :
       absl::StrSplit(*text, '\n', absl::SkipWhitespace())) {
    Reader reader(line);
    ForEachField(records.emplace_back(), reader);
    if (reader.is_sound()) continue;
    records.pop_back();
    ++damaged;
  }
  if (damaged > 0) {
    problems.push_back(
        absl::StrFormat("'%s' is cut off or damaged: %d of %d lines left out",
                        Printable(path), damaged, damaged + records.size()));
  }
  return records;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `Record` is a type.
#define INSTANTIATE(Record)                                    \
  template void AppendRecord(const Record&, std::string&);     \
  template std::vector<Record> ReadRecords(const std::string&, \
                                           std::vector<std::string>&)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(RunInfo);
INSTANTIATE(StatsSample);
INSTANTIATE(FindingRecord);
INSTANTIATE(QueueEntry);
INSTANTIATE(FunctionRecord);
#undef INSTANTIATE

absl::StatusOr<RunInfo> ReadRunInfo(const std::string& directory,
                                    std::vector<std::string>& problems) {
  const std::string path = JoinPath(directory, RunInfo::kFile);
  // The version first: a later one may have changed any other field.
  Reader header(ReadFile(path, kMaxFileBytes).value_or(""));
  RunInfo info;
  header("version", info.version);
  if (info.version > kRunFormatVersion) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the run directory '%s' has format version %d, and this Cerebro knows "
        "up to version %d; use a newer Cerebro",
        Printable(directory), info.version, kRunFormatVersion));
  }
  ForEachField(info, header);
  if (header.is_sound() && info.format == kRunFormatName && info.version > 0) {
    info.object_sha1s.resize(info.objects.size());
    return info;
  }
  problems.push_back(
      absl::StrCat("'", Printable(path), "' is missing, cut off or damaged"));
  return RunInfo();
}

bool LooksLikeRunDirectory(const std::string& directory) {
  return KindOfPath(JoinPath(directory, kLockFile)) == PathKind::kFile ||
         KindOfPath(JoinPath(directory, StatsSample::kFile)) == PathKind::kFile;
}

bool IsSha1(absl::string_view text) {
  return text.size() == 2 * SHA1_DIGEST_LENGTH &&
         std::all_of(text.begin(), text.end(), absl::ascii_isxdigit);
}

std::string Sha1OfFile(const std::string& path) {
  char digest[SHA1_DIGEST_STRING_LENGTH];
  return SHA1File(path.c_str(), digest) != nullptr ? digest : "";
}

}  // namespace cerebro
