#include "engine/exec/observed.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "engine/base/arena.h"

namespace cerebro::observed {
namespace {

char* buffer;
std::atomic<size_t> used;
std::atomic<bool> was_called;

}  // namespace

void Begin() {
  if (buffer == nullptr) {
    void* const memory = arena::MapAside(kMaxBytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS);
    if (memory != MAP_FAILED) buffer = static_cast<char*>(memory);
  }
  used = 0;
  was_called = false;
}

bool IsOn() { return buffer != nullptr; }

void Add(const void* data, size_t size) {
  if (buffer == nullptr) return;
  was_called = true;
  const size_t at = used.fetch_add(std::min(size, kMaxBytes));
  if (at < kMaxBytes && size > 0)
    std::memcpy(buffer + at, data, std::min(size, kMaxBytes - at));
}

std::optional<absl::string_view> Bytes() {
  if (!was_called) return std::nullopt;
  return absl::string_view(buffer, std::min<size_t>(used, kMaxBytes));
}

}  // namespace cerebro::observed
