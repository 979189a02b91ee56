#include "engine/detect/contexts.h"

#include <algorithm>
#include <array>
#include <bit>

#include "analyzer/binary/machine_code.h"
#include "engine/base/random.h"
#include "engine/detect/symbols.h"
#include "engine/exec/stack_trace.h"

namespace cerebro {
namespace {

// The C++ library's frames come on top of these.
constexpr size_t kOwnFrames = 6;
constexpr size_t kMaxFrames = 32;
constexpr size_t kMaxContexts = size_t{1} << 16;

using Name = std::array<uint16_t, 4>;

// A callee saves its return address near the top of its frame.
const uintptr_t* SlotOf(uintptr_t pc, uintptr_t frame_begin,
                        uintptr_t frame_end) {
  constexpr size_t kMaxWords = 1024;
  const auto* slot = reinterpret_cast<const uintptr_t*>(frame_end);
  for (size_t words =
           std::min((frame_end - frame_begin) / sizeof(pc), kMaxWords);
       words > 0; --words) {
    if (*--slot == pc + sizeof(CodeUnit)) return slot;
  }
  return nullptr;
}

Context Read(uintptr_t caller) {
  uintptr_t pcs[kMaxFrames];
  uintptr_t stack_pointers[kMaxFrames];
  const size_t size = fuzzer::Unwind(absl::MakeSpan(pcs), stack_pointers);
  size_t first = std::find(pcs, pcs + size, caller - sizeof(CodeUnit)) - pcs;
  if (first == size) pcs[first = size - 1] = caller - sizeof(CodeUnit);
  Context context;
  Name name = {};
  uint64_t id = 0;
  for (size_t i = first, own = 0; i < size && own < kOwnFrames; ++i) {
    const CodePlace place = CodePlace::Of(pcs[i]);
    context.frames.push_back(
        {pcs[i], place.function, id = HashOf(id, place.offset),
         i > first ? SlotOf(pcs[i], stack_pointers[i - 1], stack_pointers[i])
                   : nullptr});
    if (place.IsSystems()) continue;
    if (own < name.size()) name[own] = place.NameHash() | 1;
    ++own;
  }
  context.name = std::bit_cast<uint64_t>(name);
  return context;
}

bool IsOnStack(const Context* context) {
  return std::ranges::all_of(context->frames, [](const Context::Frame& it) {
    return it.slot == nullptr || *it.slot == it.pc + sizeof(CodeUnit);
  });
}

}  // namespace

int Context::Likeness(uint64_t other_name) const {
  const auto own = std::bit_cast<Name>(name);
  return std::ranges::count_if(std::bit_cast<Name>(other_name), [&](auto it) {
    return it != 0 && std::ranges::count(own, it) > 0;
  });
}

const Context& Contexts::Of(const TappedCall& call) {
  std::vector<const Context*>& known = candidates_[{call.caller, call.depth}];
  const auto found = std::ranges::find_if(known, IsOnStack);
  if (found != known.end()) return **found;
  return *known.emplace_back(&all_.emplace_back(Read(call.caller)));
}

void Contexts::Trim() {
  if (all_.size() < kMaxContexts) return;
  candidates_.clear();
  all_.clear();
}

}  // namespace cerebro
