#ifndef CEREBRO_SANCOV_HOOKS_MODULES_H_
#define CEREBRO_SANCOV_HOOKS_MODULES_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"
#include "sancov-hooks/loaded_object.h"

// The lowest frame address that instrumented code has reached on this thread.
extern "C" __attribute__((
    tls_model("initial-exec"))) __thread uintptr_t __sancov_lowest_stack;

namespace cerebro::hooks {

// One row of the compiler's PC table.
struct PcEntry {
  uintptr_t pc;
  uintptr_t flags;

  bool is_function_entry() const { return (flags & 1) != 0; }
};

enum class TraceKind : uint8_t {
  kInlineCounters,  // -fsanitize=fuzzer-no-link
  kGuards,          // -fsanitize-coverage=trace-pc-guard
  kHashedPcs,       // -fsanitize-coverage=trace-pc, which GCC has too
};

// The edge counters of one executable or shared library. A library that is
// unloaded and loaded again keeps its Module.
struct Module {
  TraceKind kind;
  // Always readable: while the library is unloaded this points to a copy.
  uint8_t* counters;
  size_t size;

  // The rest holds only while `loaded`.
  bool loaded;
  uint32_t load_count;
  uintptr_t address_in_object;
  const PcEntry* pc_table;        // `size` rows, or null.
  const uintptr_t* seen_pcs;      // With callbacks: 0 until the edge has run.
  const uintptr_t* control_flow;  // Clang's control-flow table, or null.
  const uintptr_t* control_flow_end;

  // Returns an address inside edge `index`, or 0 if that is not known.
  uintptr_t EdgePc(size_t index) const {
    if (!loaded) return 0;
    if (pc_table != nullptr) return pc_table[index].pc;
    return seen_pcs != nullptr ? seen_pcs[index] : 0;
  }
};

inline constexpr size_t kMaxModules = 4096;

// Modules are only ever added.
size_t ModuleCount();
const Module& GetModule(size_t index);

// Opens the library gate for good, and keeps the libraries loaded.
void PrepareModulesForExit();

// As ObjectAt(), but finds no library that another thread is about to unmap.
LoadedObject StayingObjectAt(uintptr_t address);

// Gives each of these addresses, the last bytes of calls to trace-pc, a counter
// of its own, in this order. Others are hashed, and may share one. Call it
// once, before any run.
void ListTracedPcs(const uintptr_t* pcs, size_t count);
// 0 if there were too many.
size_t ListedPcCount();

// Rises whenever a module is added, unloaded or loaded again.
extern CEREBRO_HIDDEN std::atomic<uint32_t> module_changes;

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_MODULES_H_
