#include <algorithm>
#include <cstring>

#include "engine/mutate/edits.h"

namespace cerebro::edits {
namespace {

// Writes `bytes` over what is at `at`, running past the end if need be.
bool Overwrite(Edit& edit, size_t at, absl::string_view bytes) {
  return edit.Replace(at, std::min(bytes.size(), edit.size - at), bytes);
}

// Returns where `bytes` occurs, searching from a random place; or SIZE_MAX.
size_t Find(Edit& edit, absl::string_view bytes) {
  const size_t start = edit.random.Below(edit.size);
  const void* match =
      memmem(edit.data + start, edit.size - start, bytes.data(), bytes.size());
  if (match == nullptr) {
    match = memmem(edit.data, std::min(edit.size, start + bytes.size()),
                   bytes.data(), bytes.size());
  }
  return match != nullptr ? static_cast<const uint8_t*>(match) - edit.data
                          : SIZE_MAX;
}

bool Apply(Edit& edit, const OperandHint& hint, bool trust_position) {
  const absl::string_view found(hint.found, hint.found_size);
  const absl::string_view wanted(hint.wanted, hint.wanted_size);
  const bool in_place =
      trust_position && hint.position <= edit.size &&
      edit.text().substr(hint.position, found.size()) == found;
  const size_t at = in_place ? hint.position : Find(edit, found);
  if (at != SIZE_MAX) return edit.Replace(at, found.size(), wanted);
  const size_t anywhere = edit.Position(edit.size);
  return edit.random.OneIn(2) ? edit.Replace(anywhere, 0, wanted)
                              : Overwrite(edit, anywhere, wanted);
}

}  // namespace

bool InsertToken(Edit& edit) {
  const absl::string_view token = edit.Token();
  return !token.empty() && edit.Replace(edit.Position(edit.size), 0, token);
}

bool OverwriteToken(Edit& edit) {
  const absl::string_view token = edit.Token();
  if (token.empty() || token.size() > edit.limit) return false;
  // A look-up in a hash table shows nothing until the key stands alone.
  if (edit.size <= token.size() && edit.random.OneIn(4))
    return edit.Replace(0, edit.size, token);
  const size_t last = std::min(edit.size - 1, edit.limit - token.size());
  return Overwrite(edit, edit.Position(last), token);
}

bool ApplySeedHint(Edit& edit) {
  const std::vector<OperandHint>& hints = edit.sources.seed_hints;
  return !hints.empty() &&
         Apply(edit, edit.random.Pick(hints), /*trust_position=*/true);
}

bool ApplyRecentHint(Edit& edit) {
  const std::vector<OperandHint>& hints = edit.sources.recent_hints;
  return !hints.empty() &&
         Apply(edit, edit.random.Pick(hints), /*trust_position=*/false);
}

}  // namespace cerebro::edits
