#include "engine/run_dir/records.h"

#include <sys/resource.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/text.h"

namespace cerebro {
namespace {

using Json = nlohmann::ordered_json;

// Reading takes several times a file's size.
size_t MaxFileBytes() {
  rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<size_t>(size_t{4} << 30, limit.rlim_cur / 8);
}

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
void ForEachField(VariantRecord& record, auto& visit) {
  FIELD(kind), FIELD(frames), FIELD(cause);
  visit("allocation", record.block.allocation);
  visit("allocation_caller", record.block.caller);
  visit("block_size", record.block.size);
  visit("at_end", record.block.is_at_end);
  FIELD(trigger), FIELD(site), FIELD(words), FIELD(stack), FIELD(artifact_kind),
      FIELD(file);
  FIELD(artifact), FIELD(input_base64), FIELD(replay), FIELD(sequence);
  FIELD(earlier_base64), FIELD(report), FIELD(values);
}

void ForEachField(FindingRecord& record, auto& visit) {
  ForEachField(static_cast<VariantRecord&>(record), visit);
  FIELD(state), FIELD(is_new), FIELD(count), FIELD(first_seconds);
  FIELD(exit_status), FIELD(variants), FIELD(is_in_base);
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
  FIELD(call_offset), FIELD(nearest_seed), FIELD(start_up_edges);
}
void ForEachField(CompareRecord& record, auto& visit) {
  FIELD(function), FIELD(offset), FIELD(values), FIELD(runs), FIELD(varies);
}
void ForEachField(StageRecord& record, auto& visit) {
  FIELD(name), FIELD(seconds), FIELD(runs), FIELD(finds), FIELD(edges);
}

void ForEachField(VerdictRecord& record, auto& visit) {
  FIELD(name), FIELD(path), FIELD(line), FIELD(text), FIELD(is_changed);
  FIELD(verdict), FIELD(runs), FIELD(in_finding), FIELD(sentence);
  FIELD(condition_path), FIELD(condition_line), FIELD(advice);
}
void ForEachField(DifferenceRecord& record, auto& visit) {
  FIELD(kind), FIELD(lines), FIELD(count), FIELD(artifact), FIELD(input),
      FIELD(values);
  FIELD(offset), FIELD(base_result), FIELD(result), FIELD(base_size),
      FIELD(size);
  FIELD(base_micros), FIELD(micros);
}
#undef FIELD

// Text that is not UTF-8 is written twice: as Latin-1, for people, and exactly
// under its name and this.
constexpr char kExact[] = "_base64";

struct Writer {
  template <typename Record>
  static Json ToJson(const Record& record) {
    Writer writer;
    // One list of fields serves both ways; the writer changes nothing.
    ForEachField(const_cast<Record&>(record), writer);
    return std::move(writer.object);
  }

  void operator()(const char* name, const auto& value) { object[name] = value; }
  void operator()(const char* name, const std::string& text) {
    const std::string copy = ToUtf8(text);
    object[name] = copy;
    if (copy != text)
      object[absl::StrCat(name, kExact)] = absl::Base64Escape(text);
  }
  void operator()(const char* name, const std::vector<std::string>& texts) {
    std::vector<std::string> copy(texts.size());
    std::transform(texts.begin(), texts.end(), copy.begin(), ToUtf8);
    object[name] = copy;
    if (copy == texts) return;
    for (size_t i = 0; i < texts.size(); ++i)
      copy[i] = absl::Base64Escape(texts[i]);
    object[absl::StrCat(name, kExact)] = copy;
  }
  void operator()(const char* name, const std::vector<VariantRecord>& records) {
    Json& array = object[name] = Json::array();
    for (const VariantRecord& record : records) array.push_back(ToJson(record));
  }

  Json object;
};

// Leaves a missing field at its default, and ignores unknown ones.
class Reader {
 public:
  explicit Reader(Json object) : object_(std::move(object)) {}
  static Reader OfLine(absl::string_view line) {
    return Reader(NestsTooDeeply(line)
                      ? Json()
                      : Json::parse(line.begin(), line.end(), nullptr,
                                    /*allow_exceptions=*/false));
  }

  template <typename Value>
  void operator()(const char* name, Value& value) {
    const auto field = object_.find(name);
    is_sound_ &= field == object_.end() ? !is_first_ : Get(*field, value);
    is_first_ = false;
    ReadExact(name, value);
  }

  bool is_sound() const { return is_sound_; }

 private:
  void ReadExact(const char*, auto&) const {}
  void ReadExact(const char* name, std::string& text) const {
    if (std::string exact; Get(ExactField(name), exact))
      absl::Base64Unescape(exact, &text);
  }
  void ReadExact(const char* name, std::vector<std::string>& texts) const {
    std::vector<std::string> exact;
    if (!Get(ExactField(name), exact) || exact.size() != texts.size()) return;
    for (size_t i = 0; i < exact.size(); ++i)
      absl::Base64Unescape(exact[i], &texts[i]);
  }
  Json ExactField(const char* name) const {
    const auto field = object_.find(absl::StrCat(name, kExact));
    return field != object_.end() ? *field : Json();
  }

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
  static bool Get(const Json& json, VariantRecord& record) {
    Reader reader(json);
    ForEachField(record, reader);
    return reader.is_sound();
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
  absl::StrAppend(&text, Writer::ToJson(record).dump(), "\n");
}

template <typename Record>
std::vector<Record> ReadRecords(const std::string& directory,
                                std::vector<std::string>& problems) {
  const std::string path = JoinPath(directory, Record::kFile);
  const absl::StatusOr<std::string> text = ReadFile(path, MaxFileBytes());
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
    Reader reader = Reader::OfLine(line);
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
INSTANTIATE(CompareRecord);
INSTANTIATE(StageRecord);
INSTANTIATE(VerdictRecord);
INSTANTIATE(DifferenceRecord);
#undef INSTANTIATE

absl::StatusOr<RunInfo> ReadRunInfo(const std::string& directory,
                                    std::vector<std::string>& problems) {
  const std::string path = JoinPath(directory, RunInfo::kFile);
  // The version first: a later one may have changed any other field.
  Reader header = Reader::OfLine(ReadFile(path, MaxFileBytes()).value_or(""));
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

}  // namespace cerebro
