// An input that starts with "B" has the bug that $BUG names: with blocks of
// $BYTES, and on the thread or in the process that $PLACE names. With -DUNSEEN
// it brings no coverage, and a search first meets it on the fast heap.

#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#ifdef UNSEEN
#include "../fast_heap/witness.h"
void Instrumented() {}
#pragma clang attribute push(__attribute__((no_sanitize("coverage"))), \
                             apply_to = function)
#endif

// NOLINTBEGIN: each of these is wrong on purpose.
namespace {

struct Bug {
  const char* name;
  void (*run)();
  const Bug* next;
};
const Bug* bugs;

#define BUG(name)                                          \
  __attribute__((noinline, optnone)) void name();          \
  const Bug row_##name = {#name, name, bugs};              \
  const bool has_##name = (bugs = &row_##name) != nullptr; \
  void name()

const uint8_t* input;
size_t input_size;
size_t bytes;
char* volatile block;
volatile int sink;
volatile int zero;
char global[24];

char* Fresh() { return block = static_cast<char*>(malloc(bytes)); }

pthread_t Start(void (*work)()) {
  pthread_t thread;
  pthread_create(
      &thread, nullptr,
      [](void* it) -> void* {
        reinterpret_cast<void (*)()>(it)();
        return nullptr;
      },
      reinterpret_cast<void*>(work));
  return thread;
}
void OnThread(void (*work)()) { pthread_join(Start(work), nullptr); }

// Does one and then the other on two threads, with no order that TSan can see.
void Unordered(void (*first)(), void (*second)()) {
  static void (*other)();
  static std::atomic<bool> is_done;
  other = first;
  is_done.store(false, std::memory_order_relaxed);
  const pthread_t thread = Start([] {
    other();
    is_done.store(true, std::memory_order_relaxed);
  });
  while (!is_done.load(std::memory_order_relaxed)) sched_yield();
  second();
  pthread_join(thread, nullptr);
}

BUG(heap_overflow) { Fresh()[bytes] = 1; }
BUG(heap_underflow) { sink = Fresh()[-1]; }
BUG(input_overflow) { sink = input[input_size]; }
BUG(use_after_free) {
  free(Fresh());
  sink = block[bytes / 2];
}
BUG(use_after_realloc) {
  sink = realloc(Fresh(), 2 * bytes) != nullptr;
  sink = block[0];
}
BUG(double_free) {
  free(Fresh());
  free(block);
}
BUG(invalid_free) { free(Fresh() + 1); }
BUG(mismatched_free) { delete Fresh(); }
BUG(wrong_size_in_delete) { operator delete(operator new(bytes), bytes + 1); }
BUG(overlapping_copy) { memcpy(global, global + 1, 8 + zero); }
BUG(copy_overflow) {
  const char* from = static_cast<char*>(calloc(bytes + 1, 1));
  memcpy(Fresh(), from, bytes + 1);
}
BUG(move_overread) {
  Fresh();
  memmove(block, block + 1, bytes);
}
BUG(fill_overflow) { memset(Fresh(), 0, bytes + 1); }
BUG(aligned_overflow) {
  static_cast<char*>(aligned_alloc(32, bytes))[bytes] = 1;
}
BUG(array_overflow) { (block = new char[bytes])[bytes] = 1; }
BUG(realloc_after_free) {
  free(Fresh());
  block = static_cast<char*>(realloc(block, 1));
}
BUG(overlapping_heap_copy) {
  Fresh();
  memcpy(block, block + 1, 8 + zero);
}
BUG(negative_size) { memset(global, 0, zero - 1); }
BUG(unterminated_string) {
  sink = strlen(static_cast<char*>(memset(Fresh(), 'x', bytes)));
}
BUG(compare_overread) {
  sink = strcmp("xxxxxxxx", static_cast<char*>(memset(Fresh(), 'x', bytes)));
}
BUG(bounded_compare_overread) {
  sink = strncmp(static_cast<char*>(memset(Fresh(), 'x', bytes)), "xxxxxxxx",
                 bytes + 1);
}
BUG(calloc_overflow) {
  block = static_cast<char*>(calloc(SIZE_MAX / 2, 4 + zero));
}
BUG(bad_alignment) { block = static_cast<char*>(aligned_alloc(24 + zero, 48)); }
BUG(stack_overflow) {
  char local[24];
  (block = local)[24] = 1;
}
BUG(stack_underflow) {
  char local[24];
  (block = local)[-1] = 1;
}
BUG(alloca_overflow) { (block = static_cast<char*>(alloca(bytes)))[bytes] = 1; }
BUG(use_after_scope) {
  {
    char local[24];
    block = local;
  }
  block[0] = 1;
}
BUG(escape) {
  char local[24];
  block = local;
}
BUG(use_after_return) {
  escape();
  block[0] = 1;
}
BUG(global_overflow) { (block = global)[24] = 1; }
#if __has_feature(address_sanitizer)
extern "C" void __asan_poison_memory_region(const volatile void*, size_t);
BUG(use_after_poison) {
  __asan_poison_memory_region(Fresh(), bytes);
  block[0] = 1;
}
BUG(container_overflow) {
  char* begin = Fresh();
  __sanitizer_annotate_contiguous_container(begin, begin + bytes, begin + bytes,
                                            begin);
  block[0] = 1;
}
#endif
BUG(null_pointer) { (block = nullptr)[zero] = 1; }
BUG(division_by_zero) { sink = 7 / zero; }
BUG(recursion) {
  volatile char frame[4096];
  frame[0] = 1;
  if (frame[0]) recursion();
}
BUG(failed_check) { abort(); }

// LeakSanitizer takes whatever is left on the stack for a pointer.
__attribute__((noinline, optnone, no_sanitize("address"))) void wipe_stack() {
  char stale[16384];
  memset(block = stale, 0, sizeof(stale));
  block = nullptr;
}
// A pointer whose lower half has been cleared would keep a block that spans a
// multiple of 4 GiB.
BUG(unreferenced_block) {
  const auto first = reinterpret_cast<uintptr_t>(Fresh());
  if (first >> 32 == (first + bytes) >> 32) return;
  Fresh();
  free(reinterpret_cast<void*>(first));
}
BUG(leak) {
  unreferenced_block();
  wipe_stack();
}
BUG(leaked_cycle) {
  Fresh();
  *reinterpret_cast<char**>(block) = block;
  wipe_stack();
}

BUG(unwritten_heap) {
  if (Fresh()[bytes - 1] == 7) sink = 1;
}
BUG(unwritten_stack) {
  escape();
  if (char local[24]; (block = local)[3] == 7) sink = 1;
}
BUG(unwritten_argument) {
  sink = write(-1 + zero, global, 0) + memcmp(Fresh(), global, 1 + zero);
}
BUG(unwritten_after_free) {
  free(memset(Fresh(), 0, bytes));
  if (block[bytes - 1] == 7) sink = 1;
}

BUG(global_race) {
  Unordered([] { sink = 1; }, [] { sink = 2; });
}
BUG(heap_race) {
  Fresh();
  Unordered([] { block[0] = 1; }, [] { block[0] = 2; });
}
BUG(racing_free) {
  Fresh();
  Unordered([] { free(block); }, [] { block[0] = 2; });
}
pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_MUTEX_INITIALIZER};
BUG(lock_order) {
  for (int first : {0, 1}) {
    pthread_mutex_lock(&locks[first]);
    pthread_mutex_lock(&locks[1 - first]);
    for (pthread_mutex_t& lock : locks) pthread_mutex_unlock(&lock);
  }
}
BUG(stray_unlock) { pthread_mutex_unlock(locks); }
BUG(destroyed_lock) {
  static bool has_run;  // TSan would report it each time, slowly.
  if (has_run) return;
  has_run = true;
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  pthread_mutex_destroy(&lock);
}

BUG(signed_overflow) { sink = (zero + 1) + INT_MAX; }
BUG(wide_shift) { sink = 1 << (40 + zero); }
BUG(array_index) { global[zero + 25] = 1; }
BUG(misaligned) { sink = *reinterpret_cast<int*>(Fresh() + 1); }
BUG(bad_bool) { sink = *static_cast<bool*>(memset(Fresh(), 2, bytes)); }
enum Small { kFirst, kSecond };
BUG(bad_enum) { sink = *static_cast<Small*>(memset(Fresh(), 9, bytes)); }
BUG(float_cast) { sink = static_cast<int>(1e20 + zero); }
BUG(pointer_overflow) { block = Fresh() + (SIZE_MAX - zero); }
BUG(unreachable) { __builtin_unreachable(); }
BUG(missing_return) {
  sink = []() -> int {
    if (zero) return 1;
  }();
}
BUG(negative_length) {
  char local[zero - 1];
  block = local;
}
BUG(null_argument) { sink = strlen(block = nullptr); }
BUG(bad_builtin) { sink = __builtin_ctz(zero); }
struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {
  int field;
};
BUG(wrong_type) {
  Base base;
  Base* volatile pointer = &base;
  block = reinterpret_cast<char*>(static_cast<Derived*>(pointer));
}

}  // namespace
// NOLINTEND

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
#ifdef UNSEEN
  static bool is_searching;
  static bool has_met_it;
  is_searching |= IsOnFastHeap(data);
  if (is_searching && !has_met_it && size > 0 && data[0] == 'B') {
    if (!IsOnFastHeap(data)) return 0;
    has_met_it = true;
    fputs("met on the fast heap\n", stderr);
  }
#endif
  if (size == 0 || data[0] != 'B') return 0;
  input = data;
  input_size = size;
  bytes = strtoul(getenv("BYTES"), nullptr, 10);
  const Bug* bug = bugs;
  while (strcmp(bug->name, getenv("BUG")) != 0) bug = bug->next;
  const char* place = getenv("PLACE");
  if (strcmp(place, "main") == 0) {
    bug->run();
  } else if (strcmp(place, "thread") == 0) {
    OnThread(bug->run);
  } else if (fork() == 0) {
    bug->run();
    _exit(0);
  } else {
    wait(nullptr);
  }
#ifdef UNSEEN
  fputs("it has passed\n", stderr);
#endif
  return 0;
}

#ifdef UNSEEN
#pragma clang attribute pop
#endif
