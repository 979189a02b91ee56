#include "engine/structure/layout.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace cerebro {
namespace {

constexpr uint32_t kGone = UINT32_MAX;

// `passes` tells whether an insertion at `position` itself goes before it.
uint32_t Moved(uint32_t position, const Shift& shift, bool passes) {
  if (position < shift.position ||
      (position == shift.position && (shift.old_size > 0 || !passes))) {
    return position;
  }
  return position >= shift.position + shift.old_size
             ? position - shift.old_size + shift.new_size
             : std::min(position, shift.position + shift.new_size);
}

void Move(Layout& layout, const Shift& shift, uint32_t least_growing) {
  const auto grows = [&](const Length& length) {
    return length.end == shift.position && length.value() >= least_growing;
  };
  // What one part gains at its end, the next must not gain at its start.
  const bool is_taken =
      shift.old_size == 0 &&
      std::any_of(
          layout.lengths.begin(), layout.lengths.end(),
          [&](const Length& it) { return grows(it) && it.value() > 0; });
  for (Length& length : layout.lengths) {
    Field& field = length.field;
    if (field.position == kGone) continue;
    const bool is_hit = field.position < shift.position + shift.old_size &&
                        shift.position < field.end();
    field.position = is_hit ? kGone : Moved(field.position, shift, true);
    const bool is_empty = length.value() == 0;
    length.end = Moved(length.end, shift, grows(length));
    length.begin = Moved(length.begin, shift, is_taken && !is_empty);
  }
  for (Stream& stream : layout.streams) {
    if (stream.within == 0) stream.begin = Moved(stream.begin, shift, true);
  }
}

}  // namespace

void Layout::Add(const Length& length) {
  lengths.insert(std::find_if(lengths.begin(), lengths.end(),
                              [&](const Length& it) {
                                return it.value() > length.value();
                              }),
                 length);
}

void Layout::Follow(absl::Span<const Shift> shifts, std::string& input,
                    uint32_t least_growing) {
  if (shifts.empty()) return;
  absl::InlinedVector<uint32_t, 64> old_values;
  for (const Length& length : lengths) old_values.push_back(length.value());
  for (const Shift& shift : shifts) Move(*this, shift, least_growing);

  // Inner ones first, as a field that grows lengthens the parts around it.
  for (size_t i = 0; i < lengths.size(); ++i) {
    const Field field = lengths[i].field;
    if (field.position == kGone || lengths[i].value() == old_values[i])
      continue;
    const std::optional<uint64_t> held = field.Read(input);
    if (!held || *held + lengths[i].value() < old_values[i]) continue;
    const std::string bytes =
        field.form.Encode(*held + lengths[i].value() - old_values[i]);
    if (bytes.empty()) continue;
    input.replace(field.position, field.size, bytes);
    if (bytes.size() == field.size) continue;
    const auto size = static_cast<uint8_t>(bytes.size());
    Move(*this, {field.position, field.size, size}, 0);
    lengths[i].field = {field.position, size, field.form};
  }
  std::erase_if(lengths,
                [](const Length& it) { return it.field.position == kGone; });
}

void Layout::DropLengthsIn(uint32_t begin, uint32_t end) {
  std::erase_if(lengths, [&](const Length& it) {
    return it.field.position < end && it.field.end() > begin;
  });
}

void Layout::Prune(absl::string_view input) {
  std::erase_if(lengths, [input](const Length& it) {
    return it.end > input.size() || it.field.Read(input) != it.value();
  });
  std::stable_sort(
      lengths.begin(), lengths.end(),
      [](const Length& a, const Length& b) { return a.value() < b.value(); });
  std::erase_if(streams, [input](const Stream& it) {
    return it.within == 0 && it.begin >= input.size();
  });
}

}  // namespace cerebro
