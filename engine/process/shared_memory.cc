#include "engine/process/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/arena.h"

namespace cerebro {
namespace {

absl::Status SharingError() {
  return absl::ResourceExhaustedError(
      absl::StrCat("cannot share memory with a worker: ", strerror(errno),
                   "; raise ulimit -v and ulimit -f"));
}

}  // namespace

absl::StatusOr<SharedMemory> SharedMemory::Create(size_t size,
                                                  bool survives_exec) {
  // Anonymous memory, unlike a file, is not subject to ulimit -f.
  if (!survives_exec) return Map(size, -1);
  const int descriptor = memfd_create("cerebro", 0);
  if (descriptor < 0 || ftruncate(descriptor, size) != 0) return SharingError();
  return Map(size, descriptor);
}

absl::StatusOr<SharedMemory> SharedMemory::Attach(int descriptor) {
  return Map(lseek(descriptor, 0, SEEK_END), descriptor);
}

absl::StatusOr<SharedMemory> SharedMemory::Map(size_t size, int descriptor) {
  void* data = arena::MapAside(
      size, PROT_READ | PROT_WRITE,
      MAP_SHARED | MAP_NORESERVE | (descriptor < 0 ? MAP_ANONYMOUS : 0),
      descriptor);
  if (data == MAP_FAILED) return SharingError();
  madvise(data, size, MADV_DONTDUMP);
  return SharedMemory(data, size, descriptor);
}

SharedMemory::SharedMemory(SharedMemory&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)),
      size_(other.size_),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

SharedMemory::~SharedMemory() {
  if (data_ != nullptr) munmap(data_, size_);
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace cerebro
