#include "engine/tree/harvest.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/corpus/input_files.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/search/seed_loader.h"
#include "engine/tree/sampler.h"
#include "engine/tree/seed_picker.h"
#include "engine/tree/snippets.h"
#include "engine/tree/source_tree.h"

namespace cerebro {
namespace {

using Pick = SeedPicker::Pick;
using Reading = Sampler::Reading;

// The runs have an eighth of -max_total_time, within these bounds.
constexpr int64_t kShareOfTime = 8;
constexpr int64_t kLeastMicros = 2 * kMicrosPerSecond;
constexpr int64_t kMostMicros = 10 * kMicrosPerSecond;

constexpr size_t kDefaultMaxLength = size_t{64} << 10;
constexpr size_t kMaxTextBytes = size_t{4} << 20;
// Each further draw of a file has twice as many, as it is parsed anew.
constexpr size_t kFirstSnippets = 16;
constexpr int kMaxRestarts = 3;
constexpr size_t kMaxDictionaryEntries = 4096;
constexpr size_t kMaxEntryBytes = 256;
constexpr size_t kMaxLoggedFiles = 20;

class Harvest {
 public:
  Harvest(Supervisor& supervisor, StopRules& stop_rules, const SourceTree& tree)
      : options_(supervisor.options()),
        tree_(tree),
        max_length_(options_.max_len > 0 ? options_.max_len
                                         : kDefaultMaxLength),
        picker_(supervisor, stop_rules, NowMicros() + Budget()) {}

  // The corpus has up to half of the time.
  absl::Status RunCorpus() {
    const int64_t deadline = NowMicros() + Budget() / 2;
    picker_.Exclude("");
    for (const std::string& folder : options_.paths) {
      CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(folder));
      for (const FileEntry& file : listing.files) {
        if (NowMicros() > deadline) break;
        picker_.Exclude(ReadInput(file.path, options_.max_len).value_or(""));
      }
    }
    return absl::OkStatus();
  }

  // A new padding gives the earlier candidates a second chance.
  void RunTree() {
    Sampler sampler(tree_.files());
    for (int restarts = 0; !sampler.is_done() && !picker_.IsOver();) {
      const Padding padding = picker_.padding();
      sampler.Next([this](const Sampler::Draw& draw) { return TryOut(draw); });
      if (picker_.padding() != padding && !picker_.padding().empty() &&
          restarts++ < kMaxRestarts)
        sampler = Sampler(tree_.files());
    }
    is_complete_ = sampler.is_done();
  }

  absl::Status Save(const std::string& folder) const {
    const std::string seeds = JoinPath(folder, kHarvestedSeeds);
    CEREBRO_RETURN_IF_ERROR(CreateDirectories(seeds));
    const std::vector<Pick> picks = picker_.Picks();
    for (const Pick& pick : picks) {
      CEREBRO_RETURN_IF_ERROR(
          Write(pick, options_.paths.empty() ? seeds : options_.paths[0]));
    }
    LogPicks(picks);
    for (const auto& [title, pick] : picker_.failures()) {
      CEREBRO_RETURN_IF_ERROR(Write(pick, seeds));
      Log("INFO: -seeds_from: an input from %s fails, and is run again below\n",
          Place(pick));
    }
    if (!options_.dict.empty()) return absl::OkStatus();
    const std::string dictionary = JoinDictionaries();
    if (dictionary.empty()) return absl::OkStatus();
    return WriteFileAtomically(JoinPath(folder, kHarvestedDictionary),
                               dictionary);
  }

 private:
  int64_t Budget() const {
    if (options_.max_total_time <= 0) return kMostMicros;
    return std::clamp(options_.max_total_time * kMicrosPerSecond / kShareOfTime,
                      kLeastMicros, kMostMicros);
  }

  // Longest first, as those are most likely to be inputs.
  std::vector<Snippet> SnippetsOf(const Sampler::Draw& draw,
                                  std::string& text) const {
    const std::string& file = tree_.files()[draw.file];
    if (draw.reading == Reading::kWhole)
      return {{tree_.Read(file, max_length_)}};
    text = NormalizeText(tree_.Read(file, kMaxTextBytes));
    if (absl::StrContains(text, '\0')) return {};
    std::vector<Snippet> snippets = draw.reading == Reading::kLiterals
                                        ? FindLiterals(text)
                                        : FindBlocks(text);
    std::ranges::sort(snippets, {}, [](const Snippet& it) {
      return std::pair(~it.bytes.size(), it.offset);
    });
    return snippets;
  }

  Sampler::Yield TryOut(const Sampler::Draw& draw) {
    std::string text;
    const std::vector<Snippet> snippets = SnippetsOf(draw, text);
    const size_t first = (kFirstSnippets << draw.round) - kFirstSnippets;
    const size_t end = std::min(snippets.size(), 2 * first + kFirstSnippets);
    Sampler::Yield yield = {.cost = 1 - picker_.cost(),
                            .has_more = end < snippets.size()};
    for (size_t i = first; i < end && !picker_.IsOver(); ++i) {
      const absl::string_view bytes = snippets[i].bytes;
      if (bytes.empty()) continue;
      yield.finds += picker_.Offer(
          bytes.substr(0, max_length_), /*may_probe=*/i < first + 2, [&] {
            const size_t line =
                !text.empty() +
                std::count(text.data(), text.data() + snippets[i].offset, '\n');
            return SeedPicker::Origin{draw.file, line};
          });
    }
    yield.cost += picker_.cost();
    return yield;
  }

  absl::Status Write(const Pick& pick, const std::string& folder) const {
    const std::string name = Sha1(pick.input);
    if (options_.verbosity > 1) Log("  %s is from %s\n", name, Place(pick));
    return WriteFileAtomically(JoinPath(folder, name), pick.input);
  }

  std::string Place(const Pick& pick) const {
    const std::string file = Printable(tree_.files()[pick.origin.file]);
    return pick.origin.line == 0 ? file
                                 : absl::StrCat(file, ":", pick.origin.line);
  }

  void LogPicks(const std::vector<Pick>& picks) const {
    struct Share {
      size_t edges = 0, seeds = 0, file = 0;
    };
    std::vector<Share> shares;
    size_t edges = 0;
    size_t padded = 0;
    for (const Pick& pick : picks) {
      if (shares.empty() || shares.back().file != pick.origin.file)
        shares.push_back({.file = pick.origin.file});
      shares.back().edges += pick.edges;
      ++shares.back().seeds;
      edges += pick.edges;
      padded += !pick.padding.empty() && pick.padding == picker_.padding();
    }
    Log("INFO: -seeds_from: %d seeds add %d edges, after %d runs on %s %d "
        "files of '%s'\n",
        picks.size(), edges, picker_.runs(),
        is_complete_ ? "the" : "a sample of the", tree_.files().size(),
        Printable(options_.seeds_from));
    std::ranges::sort(shares, {}, [](const Share& it) {
      return std::pair(~it.edges, it.file);
    });
    for (size_t i = 0; i < std::min(shares.size(), kMaxLoggedFiles); ++i) {
      Log("  %6d edges in %3d seeds from %s\n", shares[i].edges,
          shares[i].seeds, Printable(tree_.files()[shares[i].file]));
    }
    if (shares.size() > kMaxLoggedFiles) {
      Log("  The rest are from %d more files; -verbosity=2 lists each seed\n",
          shares.size() - kMaxLoggedFiles);
    }
    if (padded > 0) {
      Log("INFO: -seeds_from: %d seeds have zeros for the harness's options: "
          "%d in front and %d behind\n",
          padded, picker_.padding().front, picker_.padding().back);
    }
    if (picker_.slow_count() > 0) {
      Log("INFO: -seeds_from: %d inputs took over a second and are left out\n",
          picker_.slow_count());
    }
  }

  std::string JoinDictionaries() const {
    std::set<std::string> entries;
    for (const std::string& file : tree_.files()) {
      if (!absl::EndsWith(file, ".dict")) continue;
      const DictionaryFile dictionary =
          ParseDictionary(tree_.Read(file, kMaxTextBytes));
      // Word lists and compression dictionaries have that suffix too.
      if (dictionary.bad_lines >= dictionary.entries.size()) continue;
      const size_t before = entries.size();
      for (const std::string& entry : dictionary.entries) {
        if (entries.size() < kMaxDictionaryEntries &&
            entry.size() <= std::min(kMaxEntryBytes, max_length_))
          entries.insert(entry);
      }
      Log("INFO: -seeds_from: %d dictionary entries from %s\n",
          entries.size() - before, Printable(file));
      if (entries.size() == kMaxDictionaryEntries) break;
    }
    std::string text;
    for (const std::string& entry : entries)
      absl::StrAppend(&text, FormatDictionaryEntry(entry), "\n");
    return text;
  }

  const Options& options_;
  const SourceTree& tree_;
  const size_t max_length_;
  SeedPicker picker_;
  bool is_complete_ = false;
};

}  // namespace

absl::Status HarvestSeeds(Supervisor& supervisor, StopRules& stop_rules,
                          const std::string& folder) {
  CEREBRO_ASSIGN_OR_RETURN(
      tree,
      SourceTree::Open(supervisor.options().seeds_from, supervisor.launcher()));
  Harvest harvest(supervisor, stop_rules, tree);
  CEREBRO_RETURN_IF_ERROR(harvest.RunCorpus());
  harvest.RunTree();
  if (supervisor.is_interrupted()) return absl::CancelledError();
  return harvest.Save(folder);
}

}  // namespace cerebro
