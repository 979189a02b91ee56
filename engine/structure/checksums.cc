#include "engine/structure/checksums.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

using hooks::IntegerCompare;
using hooks::Mismatch;
using hooks::StringCompare;
using hooks::watches;

constexpr uint32_t kFirstTrials = 4;
constexpr uint32_t kSettled = UINT32_MAX;  // The site is known, or dropped.
constexpr size_t kMaxKept = 12;            // The other watches are for trials.
constexpr size_t kMinComparedBytes = 4;
// Each entry of a log costs a search of the input.
constexpr size_t kMaxSearches = 64;

// Three sums, one inside the other, take seven.
constexpr int kMaxSteps = 12;
constexpr size_t kPlacesPerWay = 2;
constexpr size_t kMaxPlaces = 3;
constexpr size_t kMaxPlacesOnTrial = 6;

constexpr uint32_t kLeastSuccesses = 2;
// A check is dropped after so many failures if it has this part as many
// successes.
constexpr uint32_t kLeastFailures = 256;
constexpr uint32_t kFailuresPerSuccess = 4;
// A compare of a byte with a table's keys can be "repaired" too. But a sum has
// many values, and passing it mostly takes a run further.
constexpr uint32_t kLeastChangedRuns = 2048;
constexpr int kLeastSpread = 48;
constexpr double kMostLossesPerGain = 2.0 / 3;

// Widest first. Text is as in NMEA and Intel HEX, tar, and FIX.
constexpr NumberForm kForms[] = {
    {NumberForm::kLittleEndian, 8}, {NumberForm::kBigEndian, 8},
    {NumberForm::kLowerHex, 8},     {NumberForm::kUpperHex, 8},
    {NumberForm::kOctal, 6},        {NumberForm::kLittleEndian, 4},
    {NumberForm::kBigEndian, 4},    {NumberForm::kLowerHex, 4},
    {NumberForm::kUpperHex, 4},     {NumberForm::kLittleEndian, 3},
    {NumberForm::kBigEndian, 3},    {NumberForm::kDecimal, 3},
    {NumberForm::kLittleEndian, 2}, {NumberForm::kBigEndian, 2},
    {NumberForm::kLowerHex, 2},     {NumberForm::kUpperHex, 2},
    {NumberForm::kLittleEndian, 1}};

absl::string_view BytesOf(const StringCompare::Operand& operand) {
  return {reinterpret_cast<const char*>(operand.bytes),
          std::min<size_t>(operand.size, StringCompare::kMaxLength)};
}

std::string OperandOf(const Mismatch& mismatch, int side, NumberForm form) {
  const uint8_t* bytes = mismatch.operands[side];
  if (mismatch.size > 0)
    return {bytes, bytes + std::min<size_t>(mismatch.size, Mismatch::kMaxSize)};
  uint64_t value = 0;
  std::memcpy(&value, bytes, sizeof(value));
  return form.Encode(value);
}

// Whether a small edit has changed the value as it would a hash.
bool IsScrambled(absl::string_view stored, absl::string_view computed) {
  size_t differing = 0;
  for (size_t i = 0; i < stored.size(); ++i)
    differing += stored[i] != computed[i];
  return differing >= 3;
}

size_t Find(absl::string_view text, absl::string_view bytes, size_t from = 0) {
  if (bytes.empty() || from >= text.size()) return std::string::npos;
  const void* match = memmem(text.data() + from, text.size() - from,
                             bytes.data(), bytes.size());
  return match != nullptr ? static_cast<const char*>(match) - text.data()
                          : std::string::npos;
}

}  // namespace

// A trial can fail by chance, so there are more, at ever longer intervals.
bool Checksums::MayTry(uint32_t site) {
  if (checks_.size() >= hooks::Watches::kMaxChecks ||
      std::any_of(checks_.begin(), checks_.end(),
                  [site](const Check& it) { return it.site == site; }))
    return false;
  uint32_t& chances = chances_[site];
  if (chances == kSettled) return false;
  ++chances;
  return chances <= kFirstTrials || std::has_single_bit(chances);
}

std::vector<uint32_t> Checksums::BeginTrial(const hooks::CompareLog& log,
                                            absl::string_view input) {
  // A compare that a valid input may fail is some other kind.
  absl::flat_hash_set<uint32_t> passed_over;
  for (const IntegerCompare& compare : log.integers) {
    if (compare.kind == IntegerCompare::kVariables &&
        compare.value != compare.other)
      passed_over.insert(compare.site);
  }
  for (const StringCompare& compare : log.strings) {
    if (BytesOf(compare.operands[0]) != BytesOf(compare.operands[1]))
      passed_over.insert(compare.site);
  }

  std::vector<uint32_t> places;
  size_t searches = 0;
  const auto consider = [&](uint32_t site, absl::Span<const NumberForm> forms,
                            const auto& encode) {
    if (!passed_over.insert(site).second || searches >= kMaxSearches ||
        !MayTry(site))
      return;
    ++searches;
    Check check = {.site = site, .ways = {}};
    for (const NumberForm form : forms) {
      const size_t at = Find(input, encode(form));
      if (at == std::string::npos) continue;
      if (check.ways.empty()) places.push_back(at);
      check.ways.insert(check.ways.end(), {{0, form}, {1, form}});
    }
    if (!check.ways.empty()) checks_.push_back(std::move(check));
  };
  for (const IntegerCompare& compare : log.integers) {
    if (compare.kind != IntegerCompare::kVariables) continue;
    consider(compare.site, kForms, [&](NumberForm form) {
      return form.is_text() || form.size <= compare.width
                 ? form.Encode(compare.value)
                 : "";
    });
  }
  for (const StringCompare& compare : log.strings) {
    const absl::string_view bytes = BytesOf(compare.operands[0]);
    if (bytes.size() >= kMinComparedBytes && bytes.size() <= Mismatch::kMaxSize)
      consider(compare.site, {kForms, 1}, [&](NumberForm) { return bytes; });
  }
  for (Check& check : checks_) {
    if (!check.is_on_trial) continue;
    for (const IntegerCompare& compare : log.integers) {
      if (compare.site == check.site)
        check.values.push_back(kForms[0].Encode(compare.value));
    }
    for (const StringCompare& compare : log.strings) {
      if (compare.site == check.site)
        check.values.emplace_back(BytesOf(compare.operands[0]));
    }
  }
  Watch();
  return places;
}

void Checksums::EndTrial() {
  size_t kept = 0;
  std::erase_if(checks_, [&](Check& check) {
    if (!std::exchange(check.is_on_trial, false)) return ++kept > kMaxKept;
    if (check.successes < std::max(kLeastSuccesses, check.failures) ||
        ++kept > kMaxKept)
      return true;
    check.values = {};
    std::erase_if(check.ways, [](const Way& it) { return it.successes == 0; });
    for (const Way& way : check.ways)
      news_.push_back(
          {hooks::sites.Address(check.site), way.side, way.form, false});
    return false;
  });
  Watch();
}

void Checksums::Add(const ConstantSum& sum) {
  const Balance& it = sum.balance;
  Adopt(news_.emplace_back(KnownCheck{hooks::sites.Address(sum.site),
                                      it.lowers_sum, it.form, false,
                                      it.position}));
}

void Checksums::Adopt(const KnownCheck& known) {
  const uint32_t site = hooks::sites.Number(known.place);
  chances_[site] = kSettled;
  auto check =
      std::find_if(checks_.begin(), checks_.end(),
                   [site](const Check& it) { return it.site == site; });
  if (known.is_dropped) {
    if (check != checks_.end()) checks_.erase(check);
  } else if (check != checks_.end()) {
    if (std::none_of(check->ways.begin(), check->ways.end(), [&](Way it) {
          return it.side == known.side && it.form == known.form &&
                 it.position == known.position;
        }))
      check->ways.push_back({known.side, known.form, known.position});
  } else if (checks_.size() < kMaxKept && site != hooks::sites.kFull) {
    checks_.push_back({.site = site,
                       .ways = {{known.side, known.form, known.position}},
                       .is_on_trial = false});
  }
  Watch();
}

std::vector<uint32_t> Checksums::PlacesIn(const hooks::CompareLog& log,
                                          absl::string_view input) const {
  std::vector<uint32_t> places;
  for (const Check& check : checks_) {
    size_t from = 0;
    if (check.ways[0].position != KnownCheck::kAnywhere) continue;
    for (const IntegerCompare& compare : log.integers) {
      if (compare.site != check.site || compare.value != compare.other)
        continue;
      const size_t at =
          Find(input, check.ways[0].form.Encode(compare.value), from);
      if (at == std::string::npos) continue;
      places.push_back(at);
      from = at + 1;
    }
  }
  return places;
}

bool Checksums::Check::IsHopeless() const {
  return (failures >= kLeastFailures &&
          failures > kFailuresPerSuccess * successes) ||
         (gains + losses >= kLeastChangedRuns &&
          losses > kMostLossesPerGain * gains &&
          std::popcount(spread) < kLeastSpread);
}

void Checksums::DropHopeless() {
  const auto drops = [this](const Check& it) {
    if (it.IsHopeless())
      news_.push_back({hooks::sites.Address(it.site), 0, {}, true});
    return it.IsHopeless();
  };
  if (std::erase_if(checks_, drops) > 0) Watch();
}

void Checksums::Watch() const {
  for (size_t i = 0; i < hooks::Watches::kMaxChecks; ++i) {
    watches.checks[i] =
        i < checks_.size() ? hooks::sites.Address(checks_[i].site) : 0;
  }
}

// A wrong write may also end the run before the check.
bool Checksums::Repair::HasLastStepFailed() const {
  bool has_earlier = false;
  for (const Mismatch& mismatch : watches.mismatches) {
    if (mismatch.ordinal == ordinal_ && mismatch.check == check_) return true;
    has_earlier |= mismatch.ordinal >= first_ordinal_;
  }
  return !has_earlier && watches.checks_run <= ordinal_;
}

int Checksums::Repair::Step(absl::Span<std::string* const> texts,
                            absl::FunctionRef<Path()> path) {
  const bool is_first = steps_ == 0;
  const int changed = Next(texts);
  if (is_first && changed != kNone) first_path_ = path();
  if (changed == kNone && !passed_.empty()) Conclude(path());
  return changed;
}

// Operands may be made equal to no effect, as at a compare for "less".
void Checksums::Repair::Conclude(Path path) {
  for (const auto& [index, way, is_scrambled] : passed_) {
    Check& check = checksums_.checks_[index];
    // What the sum covers may be broken too, and fail just behind the check.
    const bool has_helped = path.signature != first_path_.signature &&
                            (!check.is_on_trial || is_scrambled ||
                             2 * path.lost_edges < first_path_.lost_edges);
    if (!has_helped) {
      ++check.failures;
      continue;
    }
    ++check.successes;
    check.gains += path.edges > first_path_.edges;
    check.losses += path.edges < first_path_.edges;
    if (++check.ways[way].successes > check.ways[0].successes &&
        passed_.size() == 1)
      std::swap(check.ways[way], check.ways[0]);
  }
}

int Checksums::Repair::Next(absl::Span<std::string* const> texts) {
  int undone = kNone;
  if (!places_.empty()) {
    Check& check = checksums_.checks_[check_];
    const Place place = std::move(places_.back());
    places_.pop_back();
    if (HasLastStepFailed()) {
      texts[undone = place.text]->replace(place.position, place.computed.size(),
                                          place.stored);
      if (!places_.empty() && steps_ < kMaxSteps)
        return std::min(undone, Write(texts));
      ++check.failures;
      first_ordinal_ = ordinal_ + 1;
      // The run that was made is of other bytes.
      places_.clear();
      return undone;
    }
    check.spread |= uint64_t{1}
                    << std::hash<std::string>()(place.computed) % 64;
    passed_.push_back(
        {check_, place.way, IsScrambled(place.stored, place.computed)});
    places_.clear();
  }
  for (const Mismatch& mismatch : watches.mismatches) {
    if (steps_ >= kMaxSteps) break;
    if (mismatch.ordinal < first_ordinal_ ||
        mismatch.check >= checksums_.checks_.size())
      continue;
    ordinal_ = mismatch.ordinal;
    check_ = mismatch.check;
    FindPlaces(mismatch, texts);
    if (!places_.empty()) return Write(texts);
    first_ordinal_ = ordinal_ + 1;
  }
  return kNone;
}

int Checksums::Repair::Write(absl::Span<std::string* const> texts) {
  ++steps_;
  const Place& place = places_.back();
  texts[place.text]->replace(place.position, place.stored.size(),
                             place.computed);
  return place.text;
}

void Checksums::Repair::FindPlaces(const Mismatch& mismatch,
                                   absl::Span<std::string* const> texts) {
  const Check& check = checksums_.checks_[check_];
  for (int text = 0; text < std::ssize(texts) && places_.empty(); ++text) {
    for (size_t i = 0; i < check.ways.size(); ++i) {
      const Way& way = check.ways[i];
      if (way.position != KnownCheck::kAnywhere) {
        uint64_t operands[2];
        for (const int side : {0, 1})
          std::memcpy(&operands[side], mismatch.operands[side],
                      sizeof(uint64_t));
        std::string bytes = Balance{way.position, way.form, way.side != 0}.For(
            *texts[text], operands[0], operands[1]);
        if (!bytes.empty())
          places_.push_back({text, way.position, i,
                             texts[text]->substr(way.position, bytes.size()),
                             std::move(bytes)});
        continue;
      }
      if (check.is_on_trial && passed_.empty() &&
          std::find(check.values.begin(), check.values.end(),
                    OperandOf(mismatch, way.side, kForms[0])) ==
              check.values.end())
        continue;
      Place place = {text, 0, i, OperandOf(mismatch, way.side, way.form),
                     OperandOf(mismatch, 1 - way.side, way.form)};
      if (place.computed.size() == place.stored.size())
        AddPlaces(std::move(place), *texts[text]);
    }
  }
  places_.resize(std::min(places_.size(),
                          check.is_on_trial ? kMaxPlacesOnTrial : kMaxPlaces));
  std::reverse(places_.begin(), places_.end());
}

// A sum mostly follows its data, so the search starts at the edit.
void Checksums::Repair::AddPlaces(Place place, absl::string_view text) {
  const size_t size = place.stored.size();
  const bool is_aligned = place.text == 0 && text.size() == parent_.size();
  const size_t start = place.text == 0 && focus_ < text.size()
                           ? focus_ - std::min(focus_, size)
                           : 0;
  // One byte that equals the edited one is a comparison of text.
  if (size == 1 && place.text == 0 && focus_ < text.size() &&
      text[focus_] == place.computed[0])
    return;
  size_t added = 0;
  for (const auto& [from, to] : {std::pair(start, text.size()), {0, start}}) {
    for (size_t at = Find(text, place.stored, from);
         at < to && added < kPlacesPerWay;
         at = Find(text, place.stored, at + 1)) {
      // That would only undo the edit.
      if (is_aligned && parent_.substr(at, size) == place.computed) return;
      place.position = at;
      places_.push_back(place);
      ++added;
    }
  }
}

}  // namespace cerebro
