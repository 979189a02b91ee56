#ifndef CEREBRO_ENGINE_DETECT_CONTEXTS_H_
#define CEREBRO_ENGINE_DETECT_CONTEXTS_H_

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/detect/taps.h"

namespace cerebro {

// The innermost frames on the stack of a call.
struct Context {
  struct Frame {
    uintptr_t pc;
    uintptr_t function;
    // Of this frame and those within. The same in each process of one build.
    uint64_t id;
    const uintptr_t* slot;  // Where the stack holds it; null if not known.
  };

  uint64_t id() const { return frames.back().id; }
  // How many of the functions in another's `name` this one has.
  int Likeness(uint64_t other_name) const;

  std::vector<Frame> frames;  // At least one.
  // Of the first few functions, by name, so that it outlasts a rebuild.
  uint64_t name = 0;
};

// Tells the context of each call. It unwinds a stack only the first time, and
// from then on looks whether the same return addresses are in the same places.
class Contexts {
 public:
  // For the call in progress. The result lasts until Trim().
  const Context& Of(const TappedCall& call);
  // Forgets all once they take much memory.
  void Trim();

 private:
  std::deque<Context> all_;
  // By caller and depth.
  absl::flat_hash_map<std::pair<uintptr_t, uintptr_t>,
                      std::vector<const Context*>>
      candidates_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_CONTEXTS_H_
