// Linked into libcerebro_engine.a only, for Capstone: libc's qsort
// would call the target's malloc, and ASan's calls each comparison once more.

#include <algorithm>
#include <cstddef>
#include <vector>

extern "C" void qsort(void* items, size_t count, size_t size,
                      int (*compare)(const void*, const void*)) {
  char* const first = static_cast<char*>(items);
  const std::vector<char> copy(first, first + count * size);
  std::vector<const char*> order(count);
  for (size_t i = 0; i < count; ++i) order[i] = &copy[i * size];
  const auto is_less = [compare](const char* a, const char* b) {
    return compare(a, b) < 0;
  };
  if (std::is_sorted(order.begin(), order.end(), is_less)) return;
  std::sort(order.begin(), order.end(), is_less);
  for (size_t i = 0; i < count; ++i)
    std::copy_n(order[i], size, first + i * size);
}
