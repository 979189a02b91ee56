#include "engine/structure/length_finder.h"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/base/characters.h"

namespace cerebro {
namespace {

constexpr size_t kMaxCandidates = 64;
constexpr size_t kMaxLengths = 48;
constexpr size_t kMaxEnds = 12;
constexpr uint8_t kMaxFailures = 2;
constexpr size_t kMaxRemembered = size_t{1} << 16;
// Of a large input, only so much of each end is searched for fields.
constexpr size_t kSearchedAtEachEnd = 2048;
// Raising a field has to lose one in so many edges.
constexpr size_t kEdgesPerLoss = 50;
// The insertion has to leave at most this part of them lost.
constexpr double kMostStillLost = 0.7;
// What may lie between a length and its part: a type, flags.
constexpr uint32_t kHeaderSizes[] = {0, 4, 1, 2, 8};
// A part may be made of items of 2, 3 or 4 bytes.
constexpr uint32_t kStep = 12;

constexpr NumberForm kByte = {NumberForm::kLittleEndian, 1};

struct Candidate {
  Field field;
  uint32_t value;
  size_t lost = 0;  // By raising it.
  bool is_known = false;
};

// The widest field whose lowest byte is at `low`, and whose value is no more
// than the input's size.
std::optional<Candidate> WidestAt(absl::string_view input, uint32_t low,
                                  NumberForm::Encoding order) {
  for (uint8_t size : {4, 3, 2}) {
    const bool is_big = order == NumberForm::kBigEndian;
    if (is_big && low + 1 < size) continue;
    const Field field = {is_big ? low + 1 - size : low, size, {order, size}};
    if (const auto value = field.Read(input); value && *value <= input.size())
      return Candidate{field, static_cast<uint32_t>(*value)};
  }
  return std::nullopt;
}

void AddCandidatesAt(absl::string_view input, uint32_t at,
                     std::vector<Candidate>& candidates) {
  const auto add = [&](const Field& field) {
    const std::optional<uint64_t> value = field.Read(input);
    if (value && *value > 0 && *value <= input.size())
      candidates.push_back({field, static_cast<uint32_t>(*value)});
  };
  const uint8_t byte = input[at];
  if (byte == 0) return;
  if (IsDigitByte(byte) && (at == 0 || !IsDigitByte(input[at - 1]))) {
    uint8_t size = 1;
    while (size < 10 && at + size < input.size() &&
           IsDigitByte(input[at + size]))
      ++size;
    add({at, size, {NumberForm::kDecimal, byte == '0' ? size : uint8_t{1}}});
  }
  // A letter among letters is text.
  const absl::string_view around =
      input.substr(at - std::min(at, 3U), std::min(at, 3U) + 4);
  if (std::all_of(around.begin(), around.end(), IsTextByte)) return;
  for (const auto encoding :
       {NumberForm::kDer, NumberForm::kCborBytes, NumberForm::kCborText}) {
    const std::optional<Field> field = Field::Tagged(input, at, encoding);
    // Widen() tells a short length of DER from a plain byte.
    if (field && (field->size > 1 || encoding != NumberForm::kDer)) add(*field);
  }
  add({at, 2, {NumberForm::kVarint, 1}});
  auto little = WidestAt(input, at, NumberForm::kLittleEndian);
  auto big = WidestAt(input, at, NumberForm::kBigEndian);
  if (little && big && little->value == big->value) {
    const bool is_big = big->field.size == little->field.size
                            ? at % 2 != 0
                            : big->field.size > little->field.size;
    (is_big ? little : big).reset();
  }
  bool has_byte = false;
  for (const auto& wide : {little, big}) {
    if (!wide) continue;
    candidates.push_back(*wide);
    has_byte |= wide->value == byte;
  }
  if (!has_byte) add({at, 1, kByte});
}

}  // namespace

// The work on one input.
class LengthFinder::Search {
 public:
  Search(LengthFinder& finder, Parent& input, const Clues& clues, Probe probe)
      : finder_(finder), input_(input), clues_(clues), probe_(probe) {}

  void Run() {
    ListCandidates();
    std::erase_if(candidates_, [this](Candidate& candidate) {
      candidate.lost = Lost({Raised(candidate, StepFor(candidate))});
      const bool is_inert =
          candidate.lost <= clues_.edges / kEdgesPerLoss || is_out_of_runs_;
      if (is_inert) NoteFailure(candidate);
      return is_inert;
    });
    // An inner length shows only while those around it are kept right.
    std::stable_sort(candidates_.begin(), candidates_.end(),
                     [](const Candidate& a, const Candidate& b) {
                       return a.value > b.value;
                     });
    for (int pass = 0; pass < 2; ++pass) {
      const size_t known = input_.layout.lengths.size();
      for (Candidate& candidate : candidates_) {
        if (!candidate.is_known && input_.layout.lengths.size() < kMaxLengths)
          Examine(candidate);
      }
      if (input_.layout.lengths.size() == known) break;
    }
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_known) NoteFailure(candidate);
    }
  }

  // A small number in one byte may be of a form that gets wider. A part is made
  // too long for that byte, with each form.
  void Widen() {
    constexpr uint32_t kGrowth = 25 * kStep;
    std::vector<Length>& lengths = input_.layout.lengths;
    std::vector<Length*> narrow;
    for (Length& it : lengths) {
      if (it.field.form == kByte && it.value() < 128) narrow.push_back(&it);
    }
    if (narrow.empty()) return;
    const auto set_form = [&](NumberForm form) {
      for (Length* it : narrow) it->field.form = form;
    };
    // The longest of the parts that hold no other.
    const Length* part = narrow[0];
    for (const Length* it : narrow) {
      if (std::none_of(lengths.begin(), lengths.end(),
                       [&](const Length& other) {
                         return other.field.position - it->begin < it->value();
                       }))
        part = it;
    }
    const Patch growth = {part->end - 1, 0,
                          std::string(kGrowth, input_.bytes[part->end - 1])};
    NumberForm best = kByte;
    size_t least = Lost({growth});
    for (const auto encoding : {NumberForm::kDer, NumberForm::kVarint}) {
      set_form({encoding, 1});
      if (const size_t lost = Lost({growth}); lost < least)
        best = {encoding, 1}, least = lost;
    }
    set_form(best);
  }

 private:
  // A guess that these fields all grow with an insertion at `position`.
  struct Guess {
    struct Member {
      Candidate* candidate;
      uint32_t end;
    };

    uint32_t position;
    std::vector<Member> members;
    size_t lost = SIZE_MAX;
  };

  uint64_t ContextOf(const Candidate& candidate) const {
    const size_t first = std::max<size_t>(candidate.field.position, 2) - 2;
    uint64_t digest = candidate.value;
    for (char c : input_.bytes.substr(first, candidate.field.size + 4))
      digest = (digest + static_cast<uint8_t>(c) + 1) * 0x100000001B3;
    return digest;
  }

  void NoteFailure(const Candidate& candidate) {
    if (!is_out_of_runs_) ++finder_.failures_[ContextOf(candidate)];
  }

  void ListCandidates() {
    const size_t size = input_.bytes.size();
    for (size_t at = 0; at < size; ++at) {
      if (at == kSearchedAtEachEnd)
        at = std::max(at, size - kSearchedAtEachEnd);
      AddCandidatesAt(input_.bytes, at, candidates_);
    }
    std::erase_if(candidates_, [this](const Candidate& candidate) {
      const auto failures = finder_.failures_.find(ContextOf(candidate));
      return IsTaken(candidate.field) || (failures != finder_.failures_.end() &&
                                          failures->second >= kMaxFailures);
    });
    std::stable_partition(
        candidates_.begin(), candidates_.end(), [this](const Candidate& it) {
          return std::binary_search(clues_.operands.begin(),
                                    clues_.operands.end(), it.value);
        });
    if (candidates_.size() > kMaxCandidates)
      candidates_.erase(candidates_.begin() + kMaxCandidates,
                        candidates_.end());
  }

  static bool Overlap(const Field& a, const Field& b) {
    return a.position < b.end() && b.position < a.end();
  }

  bool IsTaken(const Field& field) const {
    return std::any_of(
        input_.layout.lengths.begin(), input_.layout.lengths.end(),
        [&](const Length& known) { return Overlap(known.field, field); });
  }

  // A single byte changes its meaning at 128 in DER and in a varint.
  static uint32_t StepFor(const Candidate& candidate) {
    return candidate.field.form == kByte && candidate.value % 128 + kStep >= 128
               ? 1
               : kStep;
  }

  static Patch Raised(const Candidate& candidate, uint32_t step) {
    const Field& field = candidate.field;
    return {field.position, field.size,
            field.form.Encode(candidate.value + step)};
  }

  size_t Lost(absl::Span<const Patch> patches) {
    const std::optional<size_t> lost =
        is_out_of_runs_ ? std::nullopt : probe_(patches);
    is_out_of_runs_ = !lost;
    return lost.value_or(SIZE_MAX);
  }

  size_t Lost(const Guess& guess, uint32_t step) {
    std::vector<Patch> patches = {{guess.position, 0, std::string(step, '\0')}};
    for (const Guess::Member& member : guess.members) {
      const Patch patch = Raised(*member.candidate, step);
      if (std::any_of(patches.begin(), patches.end(),
                      [&](const Patch& it) { return it.Overlaps(patch); }))
        return SIZE_MAX;
      patches.push_back(patch);
    }
    // An insertion goes in front of a field at its place, so it is made last.
    std::rotate(patches.begin(), patches.begin() + 1, patches.end());
    return Lost(patches);
  }

  // Where the candidate's part may end, the likeliest first.
  std::vector<uint32_t> EndsOf(const Candidate& candidate) const {
    const uint32_t value = candidate.value;
    const uint32_t behind = candidate.field.end() + value;
    std::vector<uint32_t> marks = clues_.landmarks;
    marks.push_back(input_.bytes.size());
    for (const Length& known : input_.layout.lengths)
      marks.push_back(known.end);
    std::sort(marks.begin(), marks.end());

    std::vector<uint32_t> ends;
    const auto add = [&](uint32_t end) {
      if (end >= value && end <= input_.bytes.size() &&
          ends.size() < kMaxEnds &&
          std::find(ends.begin(), ends.end(), end) == ends.end())
        ends.push_back(end);
    };
    for (uint32_t header : kHeaderSizes) {
      if (std::binary_search(marks.begin(), marks.end(), behind + header))
        add(behind + header);
    }
    add(behind);
    add(value);
    add(candidate.field.position + value);
    for (uint32_t header : kHeaderSizes) add(behind + header);
    for (const Length& known : input_.layout.lengths) {
      if (known.begin != 0) continue;  // The part may start at an offset,
      add(known.end + value);
      add(known.end);  // or end at one.
    }
    for (uint32_t mark : marks) add(mark);
    return ends;
  }

  // The candidate alone; with the fields that repeat it; and with all that
  // would have to grow too, as offsets past `position` or lengths that end
  // there.
  std::vector<Guess> GuessesAt(Candidate& candidate, uint32_t position) {
    std::vector<Guess> guesses = {{position, {{&candidate, position}}}};
    for (const bool takes_all : {false, true}) {
      Guess guess = guesses.back();
      for (Candidate& other : candidates_) {
        if (other.is_known || Overlap(other.field, candidate.field)) continue;
        if (other.value == candidate.value) {
          if (!takes_all && other.field.form == candidate.field.form)
            guess.members.push_back({&other, position});
        } else if (takes_all && other.field.form == candidate.field.form) {
          if (other.field.end() + other.value == position) {
            guess.members.push_back({&other, position});
          } else if (other.value >= position && candidate.value == position) {
            guess.members.push_back({&other, other.value});
          }
        }
      }
      if (guess.members.size() > guesses.back().members.size())
        guesses.push_back(std::move(guess));
    }
    return guesses;
  }

  void Examine(Candidate& candidate) {
    if (IsTaken(candidate.field)) return;
    const uint32_t step = StepFor(candidate);
    Guess best = {};
    for (const uint32_t end : EndsOf(candidate)) {
      for (Guess& guess : GuessesAt(candidate, end)) {
        if (best.lost == 0) break;
        guess.lost = Lost(guess, step);
        if (guess.lost < best.lost) best = std::move(guess);
      }
    }
    if (static_cast<double>(best.lost) > kMostStillLost * candidate.lost ||
        (best.lost > 0 && Lost({best.position, {}}, step) <= best.lost))
      return;
    for (size_t i = best.members.size(); i-- > 1;) {
      Guess fewer = best;
      fewer.members.erase(fewer.members.begin() + i);
      fewer.lost = Lost(fewer, step);
      if (fewer.lost <= best.lost) best = std::move(fewer);
    }
    if (is_out_of_runs_) return;
    for (const auto& [member, end] : best.members) {
      member->is_known = true;
      input_.layout.Add({member->field, end - member->value, end});
    }
  }

  LengthFinder& finder_;
  Parent& input_;
  const Clues& clues_;
  const Probe probe_;
  std::vector<Candidate> candidates_;
  bool is_out_of_runs_ = false;
};

size_t LengthFinder::Find(Parent& input, const Clues& clues, Probe probe) {
  if (failures_.size() > kMaxRemembered) failures_.clear();
  const size_t known = input.layout.lengths.size();
  Search search(*this, input, clues, probe);
  search.Run();
  if (input.layout.lengths.size() > known) search.Widen();
  return input.layout.lengths.size() - known;
}

}  // namespace cerebro
