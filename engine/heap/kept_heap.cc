#include "engine/heap/kept_heap.h"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include "engine/base/sanitizer.h"

// Past any malloc of the target's own.
extern "C" {
__attribute__((weak)) void* __libc_malloc(size_t);
__attribute__((weak)) void __libc_free(void*);
}

namespace cerebro {
namespace {

constexpr int kLargestKeptBlock = KeptHeap::kMostBytes / 2;
// Where both of glibc's thresholds start.
constexpr int kLeastMappedBlock = 128 << 10;

// glibc has it from 2.32 on.
const char* is_single_threaded;

bool IsInHeap(void* block) { return block != nullptr && block < sbrk(0); }

bool ComesFromHeap(size_t size) {
  void* volatile block = __libc_malloc(size);
  const bool is_in_heap = IsInHeap(block);
  __libc_free(block);
  return is_in_heap;
}

}  // namespace

// Unless a user has set its thresholds, glibc raises them when it sees a mapped
// block freed.
bool KeptHeap::IsPossible() {
  is_single_threaded =
      static_cast<const char*>(dlsym(RTLD_DEFAULT, "__libc_single_threaded"));
  if (is_single_threaded == nullptr) dlerror();  // Or the target would see it.
  return !SanitizerOwnsHeap() && __libc_malloc != nullptr &&
         !ComesFromHeap(kLargestKeptBlock) && ComesFromHeap(kLargestKeptBlock);
}

bool KeptHeap::MayHaveHadThreads() {
  return is_single_threaded == nullptr || *is_single_threaded == 0;
}

void KeptHeap::Keep() {
  mallopt(M_MMAP_THRESHOLD, kLargestKeptBlock + kLeastMappedBlock);
  mallopt(M_TRIM_THRESHOLD, kMostBytes);
  while (void* const plug = plugs_) {
    plugs_ = *static_cast<void**>(plug);
    __libc_free(plug);
  }
}

// glibc maps a block only if its heap has no room for it.
void KeptHeap::Release() {
  mallopt(M_MMAP_THRESHOLD, kLeastMappedBlock);
  mallopt(M_TRIM_THRESHOLD, kLeastMappedBlock);
  malloc_trim(0);
  void* block = nullptr;
  while (IsInHeap(block = __libc_malloc(kLeastMappedBlock))) {
    *static_cast<void**>(block) = plugs_;
    plugs_ = block;
  }
  __libc_free(block);
}

}  // namespace cerebro
