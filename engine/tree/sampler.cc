#include "engine/tree/sampler.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/base/files.h"

namespace cerebro {
namespace {

constexpr double kFade = 0.95;
// The finds that a folder is credited with for its name.
constexpr double kFindsOfGoodName = 8;
constexpr absl::string_view kGoodNames[] = {"test", "sample", "example", "seed",
                                            "corp", "fuzz",   "fixture"};

bool HasGoodName(const std::string& path) {
  const std::string lower = absl::AsciiStrToLower(path);
  return std::ranges::any_of(kGoodNames, [&](absl::string_view name) {
    return absl::StrContains(lower, name);
  });
}

// Names such as "case.1" and "case.2" are of one kind.
std::string SuffixOf(const std::string& path) {
  const std::string name = NameOf(path);
  std::string suffix = name.substr(std::min(name.size(), name.rfind('.')));
  std::erase_if(suffix, absl::ascii_isdigit);
  return suffix;
}

}  // namespace

double Sampler::Arm::Add(const Yield& yield) {
  // Cost fades only with a find, so that a dry arm gives way to the others.
  finds = std::max(1.0, finds * kFade) + yield.finds;
  cost = cost * (yield.finds > 0 ? kFade : 1) + yield.cost;
  return finds / cost;
}

Sampler::Sampler(const std::vector<std::string>& files) {
  constexpr Reading kReadings[] = {Reading::kWhole, Reading::kLiterals,
                                   Reading::kBlocks};
  // Each is the first of as many arms as there are readings.
  absl::flat_hash_map<std::string, size_t> suffix_at;
  absl::flat_hash_map<std::pair<size_t, std::string>, size_t> folder_at;
  for (size_t file = 0; file < files.size(); ++file) {
    const std::string& path = files[file];
    const size_t suffix =
        suffix_at.try_emplace(SuffixOf(path), suffixes_.size()).first->second;
    const size_t folder =
        folder_at.try_emplace({suffix, DirectoryOf(path)}, folders_.size())
            .first->second;
    for (size_t i = 0; i < std::size(kReadings); ++i) {
      if (suffix + i == suffixes_.size()) {
        suffixes_.emplace_back();
        best_.emplace(kFindsOfGoodName, ~(suffix + i));
      }
      if (folder + i == folders_.size()) {
        folders_.emplace_back().finds =
            HasGoodName(path) ? kFindsOfGoodName : 1;
        suffixes_[suffix + i].best.emplace(folders_.back().finds,
                                           ~(folder + i));
      }
      folders_[folder + i].draws.push_back({file, kReadings[i], 0});
    }
  }
}

void Sampler::Next(absl::FunctionRef<Yield(const Draw&)> try_out) {
  const size_t suffix_key = best_.top().second;
  best_.pop();
  Suffix& suffix = suffixes_[~suffix_key];
  const size_t folder_key = suffix.best.top().second;
  suffix.best.pop();
  Folder& folder = folders_[~folder_key];
  const Draw draw = folder.draws.front();
  folder.draws.pop_front();

  const Yield yield = try_out(draw);
  if (yield.has_more)
    folder.draws.push_back({draw.file, draw.reading, draw.round + 1});
  if (!folder.draws.empty()) suffix.best.emplace(folder.Add(yield), folder_key);
  if (!suffix.best.empty()) best_.emplace(suffix.Add(yield), suffix_key);
}

}  // namespace cerebro
