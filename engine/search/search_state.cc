#include "engine/search/search_state.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/seed_list.h"
#include "engine/flags/mode.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/process/process_info.h"
#include "engine/report/coverage_log.h"
#include "engine/run_dir/records.h"
#include "sancov-hooks/function_entries.h"

namespace cerebro {
namespace {

// Without -max_len, the largest seed sets the length within these bounds.
constexpr size_t kMinDefaultLength = 4096;
constexpr size_t kMaxDefaultLength = size_t{1} << 20;
constexpr size_t kMinLengthLimit = 4;

// The counted cost of a run is in compares. An edge counts as the fewest hits
// that its bucket stands for, a call and the input's bytes as a little more.
constexpr uint32_t kLeastHits[8] = {1, 2, 3, 4, 8, 16, 32, 128};
constexpr uint32_t kCostOfCall = 50;
constexpr uint32_t kBytesPerCost = 16;

// Empty without -run_dir.
std::string RunSeedsFolder(const Options& options) {
  if (options.run_dir.empty()) return "";
  return JoinPath(AbsolutePath(options.run_dir), kSeedsFolder);
}

// The seeds of earlier sessions that are not among `listed`.
std::vector<FileEntry> ResumedSeeds(const Options& options,
                                    const std::vector<FileEntry>& listed) {
  if (options.run_dir.empty()) return {};
  const auto name = [](absl::string_view path) {
    return path.substr(path.rfind('/') + 1);
  };
  absl::flat_hash_set<std::pair<absl::string_view, uint64_t>> known;
  for (const FileEntry& file : listed)
    known.emplace(name(file.path), file.size);
  std::vector<FileEntry> files =
      ListFiles(RunSeedsFolder(options)).value_or(FileListing()).files;
  std::erase_if(files, [&](const FileEntry& file) {
    return file.size == 0 || known.contains({name(file.path), file.size});
  });
  return files;
}

}  // namespace

CoverageMap::Options CoverageOptions(const Options& options) {
  return {.use_counters = options.use_counters != 0,
          .use_value_profile = options.use_value_profile != 0};
}

SearchState::SearchState(const Options& options)
    : coverage(CoverageOptions(options)),
      directory(options.paths.empty() ? RunSeedsFolder(options)
                                      : AbsolutePath(options.paths[0])),
      scheduler({options.schedule, options.score_factor}),
      learns_strings_(options.use_cmp != 0),
      uses_value_profile_(options.use_value_profile != 0) {
  sources.donors = options.cross_over != 0 ? &corpus.inputs() : nullptr;
}

absl::StatusOr<std::unique_ptr<SearchState>> SearchState::Create(
    const Options& options, bool quiet) {
  std::unique_ptr<SearchState> state(new SearchState(options));
  CEREBRO_RETURN_IF_ERROR(state->program.LoadProfile(options.profile));
  state->FollowModules();
  if (!quiet) state->program.LogSource();
  CEREBRO_RETURN_IF_ERROR(state->LoadDictionary(options.dict, quiet));
  CEREBRO_RETURN_IF_ERROR(state->ListSeeds(options, quiet));
  return state;
}

absl::Status SearchState::LoadDictionary(const std::string& path, bool quiet) {
  if (path.empty()) return absl::OkStatus();
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxDictionaryBytes);
  const absl::StatusOr<std::vector<std::string>> entries =
      text.ok() ? ParseDictionary(*text) : text.status();
  if (!entries.ok() || text->empty()) {
    Log("ParseDictionaryFile: %s\n",
        entries.ok() ? "the file is empty" : entries.status().message());
    return absl::InvalidArgumentError(
        absl::StrCat("cannot use the dictionary '", Printable(path),
                     "'; correct it, or drop -dict"));
  }
  for (const std::string& entry : *entries) {
    sources.vocabulary.Add(Vocabulary::kUser, entry);
    length_limit = std::max(length_limit, entry.size());
  }
  if (!quiet) Log("Dictionary: %d entries\n", entries->size());
  return absl::OkStatus();
}

absl::Status SearchState::ListSeeds(const Options& options, bool quiet) {
  CEREBRO_ASSIGN_OR_RETURN(paths, ExtraSeedPaths(options.seed_inputs));
  paths.insert(paths.begin(), options.paths.begin(), options.paths.end());
  uint64_t total = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    CEREBRO_ASSIGN_OR_RETURN(listing, ListInputs({AbsolutePath(paths[i])}));
    std::erase_if(listing.files,
                  [](const FileEntry& file) { return file.size == 0; });
    if (!quiet && i < options.paths.size()) {
      Log("INFO: %8d files found in %s\n", listing.files.size(),
          Printable(paths[i]));
    }
    for (FileEntry& file : listing.files) {
      if (file.size > kMaxInputSize && options.max_len == 0) {
        return ReadInput(file.path, options, kMaxInputSize).status();
      }
      if (i == 0) directory.MarkKnown(file);
      total += file.size;
      seed_files.push_back(std::move(file));
    }
  }
  for (FileEntry& file : ResumedSeeds(options, seed_files)) {
    directory.MarkKnown(file);
    total += file.size;
    seed_files.push_back(std::move(file));
  }
  SortSmallestFirst(seed_files);

  const size_t longest_entry = length_limit;
  const size_t largest = seed_files.empty() ? 0 : seed_files.back().size;
  max_length =
      options.max_len > 0
          ? options.max_len
          : std::max(longest_entry,
                     std::clamp(largest, kMinDefaultLength, kMaxDefaultLength));
  length_limit = std::min(max_length, std::max(longest_entry, kMinLengthLimit));
  if (longest_entry > max_length) {
    Log("WARNING: a dictionary entry has %d bytes and cannot be used with "
        "-max_len=%d\n",
        longest_entry, max_length);
  }
  if (quiet) return absl::OkStatus();
  if (options.max_len == 0) {
    Log("INFO: -max_len is not provided; libFuzzer will not generate inputs "
        "larger than %d bytes\n",
        max_length);
  }
  if (seed_files.empty()) {
    Log("INFO: A corpus is not provided, starting from an empty corpus\n");
  } else {
    Log("INFO: seed corpus: files: %d min: %db max: %db total: %db rss: %dMb\n",
        seed_files.size(), seed_files[0].size, largest, total,
        OwnPeakRssBytes() >> 20);
  }
  return absl::OkStatus();
}

void SearchState::FollowModules() {
  if (program.AddNewModules()) scheduler.SetProgram(program.model());
}

std::vector<Feature> SearchState::UncoveredHits() const {
  std::vector<Feature> features;
  coverage.ForEachHit([&](Feature feature) {
    if (!coverage.IsCovered(feature)) features.push_back(feature);
  });
  return features;
}

SeedTrace SearchState::TraceOfLastRun(size_t input_size, uint64_t hook_calls) {
  FollowModules();
  const BinaryModel& binary = program.binary();
  SeedTrace trace = {.size = static_cast<uint32_t>(input_size),
                     .functions = {}};
  uint64_t cost = kCostOfCall + hook_calls + input_size / kBytesPerCost;
  std::vector<FunctionId>& functions = trace.functions;
  const auto add = [&functions](FunctionId id) {
    if (id != kNoFunction && (functions.empty() || functions.back() != id)) {
      functions.push_back(id);
    }
  };
  coverage.ForEachHit([&](Feature feature) {
    if (!IsEdge(CounterOf(feature))) return;
    ++trace.edges;
    cost += kLeastHits[feature % 8];
    add(binary.FunctionOfEdge(CounterOf(feature)));
  });
  for (uint32_t i = 0; i < hooks::EnteredFunctionCount(); ++i) {
    if (hooks::WasEnteredInThisRun(i)) {
      add(binary.FunctionAt(hooks::EnteredFunctionAddress(i)));
    }
  }
  if (!std::is_sorted(functions.begin(), functions.end())) {
    std::sort(functions.begin(), functions.end());
    functions.erase(std::unique(functions.begin(), functions.end()),
                    functions.end());
  }
  trace.cost = std::min<uint64_t>(cost, INT32_MAX);
  return trace;
}

SearchState::Change SearchState::Accept(SeedRecord record) {
  if (record.details.replaces != 0) return Replace(record);
  std::erase_if(record.claims,
                [this](Feature f) { return coverage.IsCovered(f); });
  if (record.claims.empty() &&
      (!record.details.is_pinned || corpus.Find(ContentHash(record.input)))) {
    return {};
  }

  Change change;
  change.kind = Change::kAdded;
  std::vector<Claim> claims;
  claims.reserve(record.claims.size());
  for (Feature feature : record.claims) {
    Claim& claim = claims.emplace_back();
    if (const uint32_t counter = CounterOf(feature); IsEdge(counter)) {
      claim = {counter, program.binary().FunctionOfEdge(counter),
               !coverage.IsEdgeCovered(counter)};
      if (claim.is_new_edge) change.new_edges.push_back(counter);
    }
    claim.is_closest = !uses_value_profile_ && CoverageMap::IsDistance(feature);
    coverage.MarkCovered(feature);
  }
  const std::vector<ProgramFunction>& functions = program.model().functions;
  for (FunctionId id : record.trace.functions) {
    if (id >= functions.size() || scheduler.potentials().IsCovered(id))
      continue;
    change.new_functions.push_back(id);
    if (!learns_strings_) continue;
    for (const std::string& text : image_strings_.NewStringsOf(functions[id])) {
      sources.vocabulary.AddImageString(text);
    }
  }

  length_limit = std::clamp(record.input.size(), length_limit, max_length);
  scheduler.Add(record.trace, std::move(claims), record.details.depth);
  record.claims.shrink_to_fit();
  change.seed = corpus.Add(std::move(record.input),
                           {.claims = std::move(record.claims),
                            .focus = record.details.focus,
                            .depth = record.details.depth,
                            .has_new_edge = !change.new_edges.empty(),
                            .is_pinned = record.details.is_pinned,
                            .owns_file = record.details.owns_file,
                            .hints = {}});
  return change;
}

SearchState::Change SearchState::Replace(SeedRecord& record) {
  Change change;
  const std::optional<SeedId> id = corpus.Find(record.details.replaces);
  if (!id) return change;
  Corpus::Seed& seed = corpus.seed(*id);
  if (seed.is_pinned || record.input.size() >= corpus.inputs()[*id].size() ||
      !std::includes(record.claims.begin(), record.claims.end(),
                     seed.claims.begin(), seed.claims.end())) {
    return change;
  }
  seed.owns_file = record.details.owns_file;
  seed.focus = record.details.focus;
  corpus.Replace(*id, std::move(record.input));
  scheduler.Update(*id, record.trace);
  change.kind = Change::kReplaced;
  change.seed = *id;
  return change;
}

void SearchState::LogCoverage() const {
  cerebro::LogCoverage(program.binary(), coverage, [this](FunctionId id) {
    return scheduler.potentials().Holders(id);
  });
}

Progress SearchState::Measure(uint64_t runs, int64_t micros,
                              uint64_t rss_bytes) const {
  return {.runs = runs,
          .micros = micros,
          .edges = coverage.covered_edges(),
          .features = coverage.covered_features(),
          .seeds = corpus.size(),
          .corpus_bytes = corpus.total_bytes(),
          .rss_bytes = rss_bytes};
}

}  // namespace cerebro
