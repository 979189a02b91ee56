#ifndef CEREBRO_ENGINE_DETECT_TAPS_H_
#define CEREBRO_ENGINE_DETECT_TAPS_H_

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/process/channel.h"

// Taps stand in front of the functions that allocate, read and write, with or
// without a sanitizer. A process that runs no trial has none.

namespace cerebro {

struct TappedCall {
  enum Kind : uint8_t { kAllocation, kRead, kWrite };

  Kind kind;
  const char* function;
  uintptr_t caller;  // The return address.
  void* old_block;   // Of a realloc().
  uintptr_t depth;   // Equal for two calls only if their stacks end alike.
};

// Memory that the target is about to get.
struct FreshBlock {
  char* begin;
  size_t size;      // As asked for.
  size_t written;   // The bytes from here on have no value yet,
  size_t capacity;  // up to here.
};

// What a trial does at the taps. Calls that it makes itself are not tapped.
class Tamperer {
 public:
  enum Fate : uint8_t { kWorks, kFails, kFallsShort };

  explicit Tamperer(bool sees_blocks) : sees_blocks(sees_blocks) {}

  // Right before the target, on its stack.
  virtual void OnRunBegin() {}
  virtual Fate OnCall(const TappedCall&) { return kWorks; }
  virtual void OnBlock(const FreshBlock&) {}
  // For a frame of ASan's fake stack, if TapFrames() has been called.
  virtual void OnFrame(char* /*begin*/, size_t /*size*/) {}
  // For what the target writes, or passes to CerebroObserve().
  virtual void OnResult(absl::string_view) {}

  const bool sees_blocks;  // If not, OnBlock() is not called.

 protected:
  ~Tamperer() = default;
};

// Returns false if the program's malloc cannot be tapped. Later calls tap the
// libraries that have been loaded since.
bool InstallTaps(const Channel& channel);
// Returns false if there is no ASan, or its functions cannot be patched.
bool TapFrames();

// For the calls of this thread. It may be null.
void SetTamperer(Tamperer* tamperer);
// Whether that thread is inside the allocator, for one that sees blocks.
bool IsAllocating();

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_TAPS_H_
