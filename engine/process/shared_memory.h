#ifndef CEREBRO_ENGINE_PROCESS_SHARED_MEMORY_H_
#define CEREBRO_ENGINE_PROCESS_SHARED_MEMORY_H_

#include <cstddef>

#include "absl/status/statusor.h"

namespace cerebro {

// Zeroed memory that child processes share. Pages cost nothing until touched.
class SharedMemory {
 public:
  // With `survives_exec`, descriptor() can be passed to Attach() in a program
  // that this one starts.
  static absl::StatusOr<SharedMemory> Create(size_t size, bool survives_exec);
  static absl::StatusOr<SharedMemory> Attach(int descriptor);

  SharedMemory(SharedMemory&& other) noexcept;
  SharedMemory& operator=(SharedMemory&&) = delete;
  ~SharedMemory();

  void* data() const { return data_; }
  size_t size() const { return size_; }
  int descriptor() const { return descriptor_; }  // -1 if there is none.

 private:
  SharedMemory(void* data, size_t size, int descriptor)
      : data_(data), size_(size), descriptor_(descriptor) {}
  static absl::StatusOr<SharedMemory> Map(size_t size, int descriptor);

  void* data_;
  size_t size_;
  int descriptor_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_SHARED_MEMORY_H_
