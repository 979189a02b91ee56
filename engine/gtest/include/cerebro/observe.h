// For harnesses in C and C++.

#ifndef CEREBRO_OBSERVE_H_
#define CEREBRO_OBSERVE_H_

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)

#ifdef __cplusplus
extern "C" {
#endif

// Hands the engine a result of this run, such as what was decoded. With
// -detect=uninit it is a finding if a result depends on unwritten memory.
// With -base_fuzzer it is compared with that build's.
__attribute__((visibility("default"))) void CerebroObserve(const void* data,
                                                           size_t size);

// So that the harness links with other engines too. Cerebro's takes its place.
// NOLINTNEXTLINE(misc-definitions-in-headers)
__attribute__((weak)) void CerebroObserve(const void* data, size_t size) {
  (void)data;
  (void)size;
}

#ifdef __cplusplus
}
#endif

#endif  // CEREBRO_OBSERVE_H_
