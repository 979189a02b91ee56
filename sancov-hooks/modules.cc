#include "sancov-hooks/modules.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <utility>

#include "sancov-hooks/address_table.h"
#include "sancov-hooks/library_gate.h"
#include "sancov-hooks/loaded_object.h"

__attribute__((visibility("default"))) __thread uintptr_t __sancov_lowest_stack;

namespace cerebro::hooks {

std::atomic<uint32_t> module_changes;

namespace {

constexpr size_t kMaxGuards = size_t{1} << 26;
// Set in a guard until its callback has noted where it is called from.
constexpr uint32_t kPcUnknown = uint32_t{1} << 31;
constexpr size_t kMaxHashedPcs = size_t{1} << 17;

struct Slot {
  Module module;
  uint64_t path_hash;
  uintptr_t base;   // Of its object, when that was last loaded.
  uint8_t* parked;  // Holds inline counters while their library is unloaded.
};

// Registration is serialised by the dynamic loader.
Slot slots[kMaxModules];
std::atomic<size_t> slot_count;
std::atomic<bool> is_exiting;
Module* latest;  // The tables of a module are announced right after it.

uint8_t unnumbered_guard;  // Takes the hits of guards that are still 0.
uint8_t* guard_counters = &unnumbered_guard;
uintptr_t* guard_pcs;
size_t guards_used = 1;

AddressTable<kMaxHashedPcs> hashed_pc_numbers;
uint8_t hashed_pc_counters[kMaxHashedPcs];
uintptr_t hashed_pcs[kMaxHashedPcs];
std::atomic<bool> hashed_pcs_registered;
uint32_t counter_of_pc[kMaxHashedPcs];  // By number: the index + 1, or 0.
size_t listed_pcs;  // The first of hashed_pcs, from ListTracedPcs().
uintptr_t by_address[kMaxHashedPcs];  // Their indices.

template <size_t kLength>
[[noreturn]] void Refuse(const char (&message)[kLength]) {
  [[maybe_unused]] const ssize_t written = write(2, message, kLength - 1);
  _exit(1);
}

template <typename T>
T* MapZeroed(size_t count) {
  void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    Refuse("ERROR: no memory for coverage counters; raise ulimit -v\n");
  }
  return static_cast<T*>(memory);
}

uint64_t HashPath(const char* path) {
  uint64_t hash = 0;
  for (; *path != '\0'; ++path) hash = (hash + *path) * 0x100000001B3;
  return hash;
}

void MoveCounts(uint8_t* from, uint8_t* to, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    to[i] += from[i];
    from[i] = 0;
  }
}

void OnUnload(void* argument) {
  Slot& slot = *static_cast<Slot*>(argument);
  Module& module = slot.module;
  if (!module.loaded) return;
  const LibraryGate::Pass pass;
  if (module.kind == TraceKind::kInlineCounters) {
    if (slot.parked == nullptr) slot.parked = MapZeroed<uint8_t>(module.size);
    MoveCounts(module.counters, slot.parked, module.size);
    module.counters = slot.parked;
  }
  module.loaded = false;
  ++module_changes;
}

// Returns the slot for the counters or guards at `address`: the one they had
// before their library was unloaded, or a new one. Returns null if they are
// registered already. Publish() completes the registration.
Slot* SlotFor(TraceKind kind, uintptr_t address, size_t size) {
  const LoadedObject object = ObjectAt(address);
  const uint64_t path_hash = HashPath(object.path);
  Slot* const end = slots + slot_count.load();
  Slot* slot = end;
  for (Slot* known = slots; known != end; ++known) {
    Module& module = known->module;
    if (module.loaded && module.address_in_object == address) {
      latest = &module;
      return nullptr;
    }
    if (!module.loaded && module.kind == kind && module.size == size &&
        known->path_hash == path_hash) {
      slot = known;
    }
  }
  if (slot == slots + kMaxModules) {
    Refuse("ERROR: more than 4096 instrumented libraries; instrument fewer\n");
  }
  slot->path_hash = path_hash;
  slot->base = object.base;
  Module& module = slot->module;
  module.kind = kind;
  module.size = size;
  module.address_in_object = address;
  module.pc_table = nullptr;
  module.control_flow = module.control_flow_end = nullptr;
  if (!object.is_executable() && !is_exiting) {
    library_gate.NoteLibrary();
    CallOnUnload(object, OnUnload, slot);
  }
  return slot;
}

void Publish(Slot& slot) {
  slot.module.loaded = true;
  ++slot.module.load_count;
  latest = &slot.module;
  if (&slot == slots + slot_count.load()) ++slot_count;
  ++module_changes;
}

void RegisterCounters(uint8_t* begin, uint8_t* end) {
  if (begin == end) return;
  Slot* slot = SlotFor(TraceKind::kInlineCounters,
                       reinterpret_cast<uintptr_t>(begin), end - begin);
  if (slot == nullptr) return;
  if (slot->parked != nullptr) MoveCounts(slot->parked, begin, end - begin);
  slot->module.counters = begin;
  Publish(*slot);
}

void RegisterGuards(uint32_t* begin, uint32_t* end) {
  if (begin == end) return;
  Slot* slot = SlotFor(TraceKind::kGuards, reinterpret_cast<uintptr_t>(begin),
                       end - begin);
  if (slot == nullptr) return;
  Module& module = slot->module;
  if (guard_pcs == nullptr) {
    guard_pcs = MapZeroed<uintptr_t>(kMaxGuards);
    guard_counters = MapZeroed<uint8_t>(kMaxGuards);
  }
  if (module.counters == nullptr) {
    if (module.size > kMaxGuards - guards_used) {
      Refuse("ERROR: more than 67 million guards; instrument less code\n");
    }
    module.counters = guard_counters + guards_used;
    module.seen_pcs = guard_pcs + guards_used;
    guards_used += module.size;
  }
  const uint32_t first = module.counters - guard_counters;
  for (uint32_t i = 0; i < module.size; ++i) {
    begin[i] = (first + i) | kPcUnknown;
  }
  Publish(*slot);
}

// Where a library is loaded differs from one start to the next.
std::pair<uint64_t, uintptr_t> PlaceOfPc(uintptr_t pc) {
  const LoadedObject object = ObjectAt(pc);
  return {HashPath(object.path), pc - object.base};
}

void RegisterHashedPcs() {
  if (hashed_pcs_registered.exchange(true)) return;
  // The engine may be in a library of its own, with none of the target's code.
  Slot* slot = SlotFor(
      TraceKind::kHashedPcs,
      listed_pcs > 0 &&
              !ObjectAt(reinterpret_cast<uintptr_t>(hashed_pcs)).is_executable()
          ? hashed_pcs[0]
          : reinterpret_cast<uintptr_t>(hashed_pcs),
      kMaxHashedPcs);
  slot->module.counters = hashed_pc_counters;
  slot->module.seen_pcs = hashed_pcs;
  Publish(*slot);
}

// The same in every process, whichever address it has met first.
__attribute__((noinline)) uint32_t CounterOfPc(uintptr_t pc) {
  const uintptr_t* rank =
      std::lower_bound(by_address, by_address + listed_pcs, pc,
                       [](uintptr_t index, uintptr_t address) {
                         return hashed_pcs[index] < address;
                       });
  if (rank != by_address + listed_pcs && hashed_pcs[*rank] == pc) return *rank;
  const auto [path, offset] = PlaceOfPc(pc);
  const uint32_t index =
      listed_pcs + ((path + offset) * 0x9E3779B97F4A7C15 >> 32) %
                       (kMaxHashedPcs - listed_pcs);
  hashed_pcs[index] = pc;
  RegisterHashedPcs();
  return index;
}

}  // namespace

void ListTracedPcs(const uintptr_t* pcs, size_t count) {
  constexpr size_t kMaxListed = kMaxHashedPcs / 8 * 7;
  if (count == 0) return;
  // What constructors have run so far moves to its new counters.
  auto* const early = MapZeroed<uintptr_t>(kMaxHashedPcs);
  size_t early_count = 0;
  for (size_t i = 0; i < kMaxHashedPcs; ++i) {
    if (std::exchange(hashed_pc_counters[i], 0) != 0)
      early[early_count++] = hashed_pcs[i];
    hashed_pcs[i] = counter_of_pc[i] = 0;
  }
  // If there are too many, all have to share.
  listed_pcs = count <= kMaxListed ? count : 0;
  for (size_t i = 0; i < listed_pcs; ++i)
    hashed_pcs[by_address[i] = i] = pcs[i];
  std::sort(by_address, by_address + listed_pcs, [](uintptr_t a, uintptr_t b) {
    return hashed_pcs[a] < hashed_pcs[b];
  });
  for (size_t i = 0; i < early_count; ++i)
    hashed_pc_counters[CounterOfPc(early[i])] = 1;
  munmap(early, kMaxHashedPcs * sizeof(*early));
  RegisterHashedPcs();
}

size_t ListedPcCount() { return listed_pcs; }

LoadedObject StayingObjectAt(uintptr_t address) {
  const LoadedObject object = ObjectAt(address);
  bool is_leaving = false;
  for (size_t i = 0; i < ModuleCount(); ++i) {
    if (slots[i].base != object.base) continue;
    if (slots[i].module.loaded) return object;
    is_leaving = true;
  }
  return is_leaving ? LoadedObject() : object;
}

// glibc may crash if one thread runs our handler of a dlclose() while another
// is in exit().
void PrepareModulesForExit() {
  library_gate.Open();
  is_exiting = true;
  if (!library_gate.has_libraries()) return;
  dlopen(nullptr, RTLD_LAZY);  // Waits for a library that is being loaded.
  for (size_t i = 0; i < ModuleCount(); ++i) {
    library_gate.Close();
    const Module& module = GetModule(i);
    const std::string path =
        module.loaded ? ObjectAt(module.address_in_object).path : "";
    library_gate.Open();
    if (!path.empty())
      dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

size_t ModuleCount() { return slot_count.load(); }
const Module& GetModule(size_t index) { return slots[index].module; }

CEREBRO_HOOK void __sanitizer_cov_8bit_counters_init(uint8_t* begin,
                                                     uint8_t* end) {
  RegisterCounters(begin, end);
}

// A flag is a counter that stops at 1.
CEREBRO_HOOK void __sanitizer_cov_bool_flag_init(uint8_t* begin, uint8_t* end) {
  RegisterCounters(begin, end);
}

CEREBRO_HOOK void __sanitizer_cov_trace_pc_guard_init(uint32_t* begin,
                                                      uint32_t* end) {
  RegisterGuards(begin, end);
}

// A table of another length mixes the rows of differently instrumented
// objects, and cannot be lined up with the counters.
CEREBRO_HOOK void __sanitizer_cov_pcs_init(const PcEntry* begin,
                                           const PcEntry* end) {
  if (latest != nullptr && latest->size == static_cast<size_t>(end - begin)) {
    latest->pc_table = begin;
  }
}

CEREBRO_HOOK void __sanitizer_cov_cfs_init(const uintptr_t* begin,
                                           const uintptr_t* end) {
  if (latest == nullptr) return;
  latest->control_flow = begin;
  latest->control_flow_end = end;
}

CEREBRO_HOOK void __sanitizer_cov_trace_pc_guard(uint32_t* guard) {
  uint32_t index = *guard;
  if (__builtin_expect((index & kPcUnknown) != 0, 0)) {
    *guard = index &= ~kPcUnknown;
    guard_pcs[index] = CEREBRO_CALLER_PC() - 1;
  }
  ++guard_counters[index];
}

CEREBRO_HOOK void __sanitizer_cov_trace_pc() {
  const uintptr_t pc = CEREBRO_CALLER_PC() - 1;
  const uint32_t number = hashed_pc_numbers.Number(pc);
  if (number == hashed_pc_numbers.kFull) return;
  uint32_t& counter = counter_of_pc[number];
  if (__builtin_expect(counter == 0, 0)) counter = CounterOfPc(pc) + 1;
  ++hashed_pc_counters[counter - 1];
}

CEREBRO_HOOK void __sanitizer_cov_stack_depth() {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (frame < __sancov_lowest_stack) __sancov_lowest_stack = frame;
}

}  // namespace cerebro::hooks
