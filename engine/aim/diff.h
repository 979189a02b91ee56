#ifndef CEREBRO_ENGINE_AIM_DIFF_H_
#define CEREBRO_ENGINE_AIM_DIFF_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro {

inline constexpr size_t kMaxDiffBytes = size_t{64} << 20;

// What a diff shows of one file as it is afterwards. Lines count from 1.
struct ChangedFile {
  struct Line {
    std::string text;
    bool is_added = false;
  };

  std::string path;  // Without the prefix that tells the two sides apart.
  // As the diff has them, the new one first: "diff -u a.c a.c.new" gives two.
  std::vector<std::string> names;
  std::map<uint32_t, Line> lines;
  std::map<uint32_t, std::string> removals;  // By the line that follows.
};

// Reads a unified diff, or a series of them as git format-patch writes. What
// has no lines to show is named in `unread`: files that are deleted, binary or
// only renamed, links and submodules.
absl::StatusOr<std::vector<ChangedFile>> ParseDiff(
    absl::string_view content, std::vector<std::string>* unread = nullptr);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_DIFF_H_
