// Edits of whole records: the parts that length fields give, with their
// headers.

#include <algorithm>
#include <cstring>
#include <optional>

#include "engine/mutate/edits.h"

namespace cerebro::edits {
namespace {

struct Record {
  size_t begin;
  size_t end;
};

// What lies between a part and the next length field is the part's trailer, as
// a CRC, or the next one's header, as a tag. `header` is the guess for that.
std::optional<Record> PickRecord(Edit& edit, const Layout& layout, size_t size,
                                 size_t header) {
  constexpr size_t kMaxGap = 8;
  if (layout.lengths.empty()) return std::nullopt;
  const Length& length = edit.random.Pick(layout.lengths);
  if (length.begin < length.field.position || length.field.position < header)
    return std::nullopt;
  size_t next = size + header;
  for (const Length& other : layout.lengths) {
    if (other.field.position >= length.end + header)
      next = std::min<size_t>(next, other.field.position);
  }
  const size_t end =
      next - header - length.end <= kMaxGap
          ? next - header
          : length.end + (header == 0 ? 4 * edit.random.Below(3) : 0);
  if (end > size) return std::nullopt;
  return Record{length.field.position - header, end};
}

}  // namespace

// An item more at the end of a part: what a compare wanted, a token, or its
// last bytes again.
bool ExtendPart(Edit& edit) {
  const Layout* layout = edit.sources.layout;
  if (layout == nullptr || layout->lengths.empty() || !edit.shifts.empty())
    return false;
  const Length& part = edit.random.Pick(layout->lengths);
  if (part.end > edit.size) return false;
  if (!edit.sources.seed_hints.empty() && edit.random.OneIn(4)) {
    const OperandHint& hint = edit.random.Pick(edit.sources.seed_hints);
    return edit.Replace(part.end, 0, {hint.wanted, hint.wanted_size});
  }
  if (part.value() == 0 || edit.random.OneIn(4)) {
    const absl::string_view token = edit.Token();
    return !token.empty() && edit.Replace(part.end, 0, token);
  }
  const size_t size =
      edit.random.OneIn(2) ? part.value() : edit.Length(part.value());
  if (!edit.Resize(part.end, 0, size)) return false;
  std::memcpy(edit.data + part.end, edit.data + part.end - size, size);
  return true;
}

bool SpliceRecord(Edit& edit) {
  // The layout is of the input before any edit.
  const Layout* layout = edit.sources.layout;
  if (layout == nullptr || !edit.shifts.empty()) return false;
  if (edit.sources.donors == nullptr || edit.sources.donors->empty())
    return false;
  constexpr size_t kHeaders[] = {0, 0, 0, 1, 1, 2, 4};
  const size_t header = edit.random.Pick(kHeaders);
  const std::optional<Record> own =
      PickRecord(edit, *layout, edit.size, header);
  if (!own) return false;
  const size_t way = edit.random.Below(8);
  if (way == 0) return edit.Resize(own->begin, own->end - own->begin, 0);

  constexpr int kDonorTries = 4;
  size_t id = 0;
  for (int i = 0; i < kDonorTries; ++i) {
    id = edit.random.Below(edit.sources.donors->size());
    if (!edit.sources.layout_of_donor(id).lengths.empty()) break;
  }
  const absl::string_view donor = (*edit.sources.donors)[id];
  const std::optional<Record> other =
      PickRecord(edit, edit.sources.layout_of_donor(id), donor.size(), header);
  if (!other) return false;
  const absl::string_view record =
      donor.substr(other->begin, other->end - other->begin);
  if (way <= 2)
    return edit.Replace(own->end, edit.size - own->end,
                        donor.substr(other->begin));
  if (way == 3) return edit.Replace(own->begin, own->end - own->begin, record);
  return edit.Replace(way < 6 ? own->begin : own->end, 0, record);
}

}  // namespace cerebro::edits
