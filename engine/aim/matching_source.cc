#include "engine/aim/matching_source.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr int64_t kMaxOffset = 20000;

// Tools change white space, byte-order marks and encodings on the way.
bool IsSameLine(absl::string_view a, absl::string_view b) {
  const auto counts = [](char c) { return absl::ascii_isgraph(c); };
  for (auto x = a.begin(), y = b.begin();; ++x, ++y) {
    x = std::find_if(x, a.end(), counts);
    y = std::find_if(y, b.end(), counts);
    if (x == a.end() || y == b.end()) return x == a.end() && y == b.end();
    if (*x != *y) return false;
  }
}

size_t Components(absl::string_view path) {
  return std::count(path.begin(), path.end(), '/') +
         !absl::StartsWith(path, "/");
}

size_t CommonComponents(absl::string_view a, absl::string_view b) {
  const std::vector<absl::string_view> x = absl::StrSplit(a, '/');
  const std::vector<absl::string_view> y = absl::StrSplit(b, '/');
  return std::mismatch(x.rbegin(), x.rend(), y.rbegin(), y.rend()).first -
         x.rbegin();
}

struct Candidate {
  uint32_t file;
  size_t common;  // Components of its path and the diff's.
  bool is_named;  // One of the two paths ends in the other.
  std::optional<SourceOnDisk> source;
  absl::Status fit = {};
  ChangedFile fitted = {};

  bool fits() const { return source && fit.ok(); }
};

Candidate Examine(const LineTable::File& file, uint32_t id,
                  const ChangedFile& change) {
  Candidate it = {id, 0, false, ReadSource(file)};
  for (const std::string& name : change.names)
    it.common = std::max(it.common, CommonComponents(name, file.path));
  it.is_named =
      it.common >= std::min(Components(change.path), Components(file.path));
  if (it.source) it.fit = FitTo(it.source->lines, it.fitted = change);
  return it;
}

// Whether the diff is of a file that lies here, and that is not this one.
bool MeansAnother(const ChangedFile& change, const LineTable::File& file,
                  const Candidate& candidate) {
  if (KindOfPath(change.path) != PathKind::kFile) return false;
  if (!candidate.is_named)
    return Sha1OfFile(change.path) != Sha1OfFile(file.path);
  return !candidate.fits() && candidate.source &&
         absl::StartsWith(file.path, JoinPath(CurrentDirectory(), "")) &&
         Sha1OfFile(change.path) != Sha1OfFile(file.path) &&
         candidate.common == 1 &&
         file.path != NormalPath(AbsolutePath(change.path));
}

}  // namespace

absl::Status FitTo(const std::vector<std::string>& lines, ChangedFile& change) {
  using Entry = std::map<uint32_t, ChangedFile::Line>::const_iterator;
  const auto first_misfit = [&](Entry it, Entry end, int64_t offset) {
    while (it != end &&
           static_cast<size_t>(it->first + offset - 1) < lines.size() &&
           IsSameLine(it->second.text, lines[it->first + offset - 1]))
      ++it;
    return it;
  };
  std::map<uint32_t, int64_t> offsets = {{0, 0}};  // From that line on.
  int64_t offset = 0;
  for (Entry begin = change.lines.begin(), end = begin;
       begin != change.lines.end(); begin = end) {
    for (uint32_t line = begin->first;
         end != change.lines.end() && end->first == line; ++line)
      ++end;
    // A line or two may be anywhere by chance.
    const int64_t most = std::distance(begin, end) > 2 ? kMaxOffset : 0;
    int64_t step = 0;
    while (first_misfit(begin, end, offset + step) != end) {
      step = step > 0 ? -step : 1 - step;
      if (step <= most) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "line ", first_misfit(begin, end, offset)->first + offset));
    }
    offsets[begin->first] = offset += step;
  }
  const auto moved = [&](auto by_line) {
    decltype(by_line) result;
    for (auto& [line, item] : by_line) {
      result[line + std::prev(offsets.upper_bound(line))->second] =
          std::move(item);
    }
    return result;
  };
  change.lines = moved(std::move(change.lines));
  change.removals = moved(std::move(change.removals));
  return absl::OkStatus();
}

absl::StatusOr<MatchingSource> MatchSource(
    const LineTable& table, const std::vector<uint32_t>& namesakes,
    ChangedFile& change) {
  std::vector<Candidate> candidates;
  for (const uint32_t id : namesakes) {
    const LineTable::File& file = table.files()[id];
    Candidate it = Examine(file, id, change);
    if ((it.is_named || it.fits()) && !MeansAnother(change, file, it))
      candidates.push_back(std::move(it));
  }
  MatchingSource match;
  if (candidates.empty()) return match;
  const auto rank = [](const Candidate& it) {
    return std::tuple(it.fits(), it.common);
  };
  Candidate& best =
      *std::max_element(candidates.begin(), candidates.end(),
                        [&](auto& a, auto& b) { return rank(a) < rank(b); });
  for (const Candidate& it : candidates) {
    if (rank(it) == rank(best)) match.files.push_back(it.file);
  }
  if (!best.source) return match;
  const std::string path = Printable(table.files()[best.file].path);
  if (best.source->is_newer) {
    match.warning = absl::StrCat(
        "'", path,
        "' has changed since the fuzzer was built, so the diff may not fit it; "
        "build it again");
  } else if (!best.fit.ok()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the diff does not fit this binary: ", best.fit.message(), " of '",
        path,
        "' is not as the diff leaves it. Build the fuzzer from the source "
        "that has the change"));
  }
  if (!best.fits()) return match;
  change = std::move(best.fitted);
  match.lines = std::move(best.source->lines);
  return match;
}

}  // namespace cerebro
