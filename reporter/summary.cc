#include "reporter/summary.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/lines/names.h"
#include "analyzer/model/program_model.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "reporter/blockers.h"
#include "reporter/finding_details.h"
#include "reporter/source_coverage.h"
#include "reporter/verdicts.h"

namespace cerebro::reporter {
namespace {

std::string PathIn(const Run& run, const char* folder,
                   const std::string& name) {
  return JoinPath(JoinPath(AbsolutePath(run.name), folder),
                  name.substr(name.rfind('/') + 1));
}

std::string CommandFor(const Run& run, const VariantRecord& record) {
  if (record.file.empty()) return "";
  return ReplayCommand(
      run.info.objects.empty() ? "FUZZER" : run.info.objects[0],
      run.info.arguments,
      record.sequence.empty()
          ? ShellWord(PathIn(run, kFindingsFolder, record.file))
          : ShellWord(PathIn(run, kFindingsFolder, record.sequence)) + "/*");
}

bool IsSameBug(const FindingRecord& a, const FindingRecord& b) {
  return (a.state == "fixed") == (b.state == "fixed") && a.IsSameBug(b);
}

void MergeFindings(const Run& run, Summary& summary) {
  std::set<std::string> indexed;
  for (FindingRecord& record :
       ReadRecords<FindingRecord>(run.name, summary.notes)) {
    Finding finding = {std::move(record), "", "", {}};
    const FindingRecord& own = finding.record;
    absl::Base64Unescape(own.input_base64, &finding.input);
    const std::string path = PathIn(run, kFindingsFolder, own.file);
    indexed.insert(path);
    finding.command = CommandFor(run, own);
    finding.test = TestOf(run);
    if (!finding.test.empty()) finding.assertion = AssertionIn(own.report);
    for (const VariantRecord& variant : own.variants) {
      indexed.insert(PathIn(run, kFindingsFolder, variant.file));
      finding.variant_commands.push_back(CommandFor(run, variant));
    }
    if (!own.file.empty() && Sha1OfFile(path) != Sha1(finding.input)) {
      summary.notes.push_back(absl::StrCat(
          "'", Printable(path),
          "' is missing or damaged; resuming the run restores it"));
    }
    const auto known =
        std::find_if(summary.findings.begin(), summary.findings.end(),
                     [&](auto& other) { return IsSameBug(other.record, own); });
    if (known == summary.findings.end()) {
      summary.findings.push_back(std::move(finding));
      continue;
    }
    const auto rank = [](const Finding& one) {
      return std::pair(!one.Caveat().empty(), one.input.size());
    };
    if (rank(finding) < rank(*known)) std::swap(*known, finding);
    if (own.stack != known->record.stack)
      known->variant_commands.push_back(finding.command);
    known->variant_commands.insert(known->variant_commands.end(),
                                   finding.variant_commands.begin(),
                                   finding.variant_commands.end());
    known->record.is_new &= own.is_new;
    known->record.count += own.count;
    known->record.first_seconds =
        std::min(known->record.first_seconds, own.first_seconds);
  }
  const FileListing listing =
      ListFiles(PathIn(run, kFindingsFolder, "")).value_or(FileListing());
  for (const FileEntry& file : listing.files) {
    if (indexed.contains(file.path) ||
        NameOf(DirectoryOf(file.path)).starts_with("sequence-"))
      continue;
    summary.notes.push_back(
        absl::StrCat("'", Printable(file.path),
                     "' has no record; resuming the run examines it"));
  }
}

// Joins the runs' functions by name. The first run is the newest, and says
// which functions there are; of other builds, only coverage is taken.
class FunctionMerger {
 public:
  explicit FunctionMerger(Summary& summary) : summary_(summary) {}

  void Add(const Run& run) {
    const std::vector<FunctionRecord> records =
        ReadRecords<FunctionRecord>(run.name, summary_.notes);
    if (records.empty()) {
      summary_.notes.push_back(absl::StrCat(
          "'", Printable(run.name), "' has no coverage by function yet"));
      return;
    }
    if (model_ == nullptr) model_ = &run;
    const bool is_same_build =
        run.info.object_sha1s == model_->info.object_sha1s;
    if (!is_same_build) {
      summary_.notes.push_back(absl::StrCat(
          "'", Printable(run.name), "' ran another build than '",
          Printable(model_->name),
          "'; its coverage is matched by function name, and may be off"));
    }
    absl::flat_hash_map<int64_t, size_t> index_of_id;
    absl::flat_hash_map<std::string, int> namesakes;
    for (const FunctionRecord& record : records) {
      std::string key = absl::StrCat(record.name, "\n", record.file, "\n");
      absl::StrAppend(&key, namesakes[key]++);
      if (model_ == &run) Create(key, record);
      if (const auto it = index_.find(key); it != index_.end()) {
        index_of_id[record.id] = it->second;
      }
    }
    for (const FunctionRecord& record : records) {
      if (!index_of_id.contains(record.id)) continue;
      Join(run, record, index_of_id, is_same_build);
    }
    if (!is_same_build) return;
    for (CompareRecord& it :
         ReadRecords<CompareRecord>(run.name, summary_.notes)) {
      if (!index_of_id.contains(it.function)) continue;
      SeenValues& seen = compares_[{index_of_id[it.function], it.offset}];
      if (std::pair(it.varies, it.runs) > std::pair(seen.varies, seen.runs))
        seen = {std::move(it.values), it.runs, it.varies};
    }
  }

  void AddSource() {
    if (model_ != nullptr) AddSourceCoverage(model_->info, compares_, summary_);
  }

 private:
  void Create(const std::string& key, const FunctionRecord& record) {
    index_[key] = summary_.functions.size();
    Function& function = summary_.functions.emplace_back();
    function.symbol = record.name;
    function.name = record.name.empty()
                        ? absl::StrCat("0x", absl::Hex(record.offset))
                        : FullName(record.name);
    function.short_name =
        record.name.empty() ? function.name : ShortName(record.name);
    function.object = record.object;
    function.offset = record.offset;
    function.is_support = IsSupportCode(record.name);
    function.place = {record.file, record.line};
    function.edges = std::string(record.edges.size(), '0');
    function.cyclomatic = record.cyclomatic;
    function.potential = record.potential;
  }

  void Join(const Run& run, const FunctionRecord& record,
            const absl::flat_hash_map<int64_t, size_t>& index_of_id,
            bool is_same_build) {
    const size_t index = index_of_id.at(record.id);
    Function& function = summary_.functions[index];
    function.covered |= record.covered;
    // Potential only falls as coverage grows.
    function.potential = std::min(function.potential, record.potential);
    if (record.edges.size() == function.edges.size()) {
      for (size_t i = 0; i < record.edges.size(); ++i) {
        if (record.edges[i] == '1') function.edges[i] = '1';
      }
      for (const size_t i : record.start_up_edges) {
        if (i < function.edges.size() && function.edges[i] == '0')
          function.edges[i] = 's';
      }
    }
    for (int64_t id : record.calls) {
      if (index_of_id.contains(id))
        function.calls.push_back(index_of_id.at(id));
    }
    std::sort(function.calls.begin(), function.calls.end());
    function.calls.erase(
        std::unique(function.calls.begin(), function.calls.end()),
        function.calls.end());
    if (function.caller != Function::kNone ||
        !index_of_id.contains(record.caller)) {
      return;
    }
    function.caller = index_of_id.at(record.caller);
    if (is_same_build) function.call_offset = record.call_offset;
    if (IsSha1(record.nearest_seed)) {
      function.nearest_seed = PathIn(run, kSeedsFolder, record.nearest_seed);
    }
  }

  Summary& summary_;
  const Run* model_ = nullptr;
  absl::flat_hash_map<std::string, size_t> index_;
  SeenCompares compares_;
};

void MergeSeeds(Summary& summary) {
  absl::flat_hash_map<std::string, size_t> index;
  for (const Run& run : summary.runs) {
    for (QueueEntry& entry : ReadRecords<QueueEntry>(run.name, summary.notes)) {
      if (!IsSha1(entry.sha1)) continue;
      const auto [it, is_new] = index.emplace(entry.sha1, index.size());
      if (is_new) {
        summary.seeds.push_back({entry, PathIn(run, kSeedsFolder, entry.sha1)});
      } else {
        summary.seeds[it->second].entry.runs += entry.runs;
      }
    }
  }
}

// In lexicographic order, a seed can be dominated only by one before it.
void MarkFront(std::vector<Seed>& seeds) {
  const auto penalties = [](const Seed& seed) -> std::array<int64_t, 5> {
    const QueueEntry& e = seed.entry;
    return {e.size, e.cost, -e.edges, -int64_t{e.new_edge}, -e.complexity};
  };
  std::stable_sort(seeds.begin(), seeds.end(), [&](auto& a, auto& b) {
    return penalties(a) < penalties(b);
  });
  std::vector<std::array<int64_t, 5>> front;
  for (Seed& seed : seeds) {
    const auto own = penalties(seed);
    seed.is_on_front = std::none_of(front.begin(), front.end(), [&](auto& p) {
      return p != own &&
             std::equal(p.begin(), p.end(), own.begin(), std::less_equal<>());
    });
    if (seed.is_on_front) front.push_back(own);
  }
  std::stable_sort(seeds.begin(), seeds.end(), [](auto& a, auto& b) {
    return a.entry.score > b.entry.score;
  });
}

void MarkFunctionsInFindings(Summary& summary) {
  std::set<std::string> names;
  for (const Finding& finding : summary.findings) {
    if (finding.record.state == "fixed") continue;
    for (const std::string& frame : finding.record.frames) {
      names.insert({frame, frame.substr(0, frame.rfind(' '))});
    }
  }
  for (Function& function : summary.functions) {
    function.is_in_finding = names.contains(function.name);
  }
}

absl::StatusOr<Run> ReadRun(const std::string& directory,
                            std::vector<std::string>& notes) {
  if (!LooksLikeRunDirectory(directory)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", Printable(directory), "' ",
        KindOfPath(directory) == PathKind::kMissing ? "does not exist"
                                                    : "is not a run directory",
        "; name the folder that a fuzzer was given as -run_dir"));
  }
  CEREBRO_ASSIGN_OR_RETURN(info, ReadRunInfo(directory, notes));
  return Run{directory, std::move(info),
             ReadRecords<StatsSample>(directory, notes)};
}

}  // namespace

void GroupByFile(Summary& summary) {
  const std::vector<Function>& functions = summary.functions;
  std::map<std::string, SourceFile> files;
  std::vector<size_t> missed;
  for (size_t i = 0; i < functions.size(); ++i) {
    SourceFile& file = files[functions[i].place.file];
    file.functions.push_back(i);
    file.coverage.Add(functions[i]);
    file.is_support &= functions[i].is_support;
    summary.coverage.Add(functions[i]);
    if (functions[i].is_in_reach && !functions[i].is_support)
      summary.reachable.Add(functions[i]);
    missed.push_back(functions[i].edges.size() - functions[i].CoveredEdges());
  }
  for (auto& [path, file] : files) {
    file.path = path;
    std::stable_sort(file.functions.begin(), file.functions.end(),
                     [&](size_t a, size_t b) { return missed[a] > missed[b]; });
    summary.files.push_back(std::move(file));
  }
  std::stable_sort(summary.files.begin(), summary.files.end(),
                   [](auto& a, auto& b) {
                     return a.coverage.edges - a.coverage.covered_edges >
                            b.coverage.edges - b.coverage.covered_edges;
                   });
}

const char* Finding::Age() const {
  return record.is_new ? "New" : record.is_in_base ? "Old" : "Known";
}

std::string Finding::Caveat() const {
  return record.replay == "after-others"
             ? "It fails only after other inputs, which the command runs first."
         : record.replay == "not-again"
             ? "It did not fail again in a fresh process."
         : record.replay == "built-up" ? "The memory built up over many runs, "
                                         "so no one input is to blame."
                                       : "";
}

std::string Finding::Title() const {
  if (test.empty()) return record.Title();
  return absl::StrCat(
      test, ": ", assertion.empty() ? record.Title() : "an assertion fails");
}

size_t Function::CoveredEdges() const {
  return std::count(edges.begin(), edges.end(), '1');
}

void Coverage::Add(const Function& function) {
  ++functions;
  covered_functions += function.covered;
  edges += function.edges.size();
  covered_edges += function.CoveredEdges();
}

int64_t Summary::TotalRuns() const {
  int64_t total = 0;
  for (const Harness& it : harnesses) total += it.runs;
  if (!harnesses.empty()) return total;
  for (const Run& run : runs) total += run.last().runs;
  return total;
}

double Summary::Seconds() const {
  double seconds = 0;
  for (const Harness& it : harnesses) seconds += it.seconds;
  if (!harnesses.empty()) return seconds;
  for (const Run& run : runs) seconds = std::max(seconds, run.last().seconds);
  return seconds;
}

size_t Summary::OpenFindings() const {
  return std::count_if(findings.begin(), findings.end(),
                       [](auto& one) { return one.record.state != "fixed"; });
}

size_t Summary::FrontSize() const {
  return std::count_if(seeds.begin(), seeds.end(),
                       [](const Seed& seed) { return seed.is_on_front; });
}

std::string Summary::ShortPath(const std::string& path) const {
  const std::string start = JoinPath(root, "");
  return root.size() > 1 && absl::StartsWith(path, start)
             ? path.substr(start.size())
             : path;
}

absl::StatusOr<Summary> Summarize(const std::vector<std::string>& directories) {
  Summary summary;
  std::set<std::filesystem::path> seen;
  for (const std::string& directory : directories) {
    CEREBRO_ASSIGN_OR_RETURN(run, ReadRun(directory, summary.notes));
    std::error_code ignored;
    if (!seen.insert(std::filesystem::canonical(directory, ignored)).second) {
      continue;
    }
    MergeFindings(run, summary);
    for (DifferenceRecord& it :
         ReadRecords<DifferenceRecord>(run.name, summary.notes))
      summary.differences.push_back({std::move(it), ""});
    summary.runs.push_back(std::move(run));
  }
  std::stable_sort(
      summary.findings.begin(), summary.findings.end(), [](auto& a, auto& b) {
        const auto rank = [](const FindingRecord& it) {
          return std::tuple(it.state == "fixed", SeverityOf(it, it.report),
                            it.first_seconds);
        };
        return rank(a.record) < rank(b.record);
      });

  std::vector<const Run*> newest_first;
  newest_first.reserve(summary.runs.size());
  for (const Run& run : summary.runs) newest_first.push_back(&run);
  std::stable_sort(newest_first.begin(), newest_first.end(),
                   [](const Run* a, const Run* b) {
                     return a->last().unix_time > b->last().unix_time;
                   });
  FunctionMerger merger(summary);
  for (const Run* run : newest_first) {
    merger.Add(*run);
    if (!summary.target.empty() || run->info.objects.empty()) continue;
    summary.target = std::filesystem::path(run->info.objects[0]).filename();
    if (const std::string test = TestOf(*run); !test.empty())
      absl::StrAppend(&summary.target, " ", test);
  }
  MarkFunctionsInFindings(summary);
  MergeVerdicts(newest_first, summary);
  merger.AddSource();
  LocateFindings(summary);
  GroupByFile(summary);
  summary.blockers = RankBlockers(summary.functions);
  MergeSeeds(summary);
  MarkFront(summary.seeds);
  return summary;
}

}  // namespace cerebro::reporter
