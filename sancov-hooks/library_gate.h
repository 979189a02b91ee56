#ifndef CEREBRO_SANCOV_HOOKS_LIBRARY_GATE_H_
#define CEREBRO_SANCOV_HOOKS_LIBRARY_GATE_H_

#include <atomic>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"

namespace cerebro::hooks {

// Keeps the target's other threads from unloading an instrumented
// library while the engine reads its counters and tables. They wait until the
// engine is in the user's code.
class LibraryGate {
 public:
  // For the engine's thread, around the user's code.
  void Open() { is_closed_.store(false, std::memory_order_release); }
  void Close() {
    if (has_libraries_.load(std::memory_order_relaxed)) return CloseInTurn();
    is_closed_.store(true, std::memory_order_relaxed);
  }

  void NoteLibrary() { has_libraries_ = true; }
  bool has_libraries() const { return has_libraries_; }

  // Held while a library's Module is withdrawn.
  class Pass {
   public:
    Pass();
    ~Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
  };

 private:
  void CloseInTurn();

  std::atomic<bool> is_closed_;
  std::atomic<bool> has_libraries_;
  std::atomic<uint32_t> passes_;
};

extern CEREBRO_HIDDEN LibraryGate library_gate;

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_LIBRARY_GATE_H_
