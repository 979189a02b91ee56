#ifndef CEREBRO_ENGINE_EXEC_OBSERVED_H_
#define CEREBRO_ENGINE_EXEC_OBSERVED_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

// What a harness passes to CerebroObserve() in one run, joined.

namespace cerebro::observed {

inline constexpr size_t kMaxBytes = size_t{16} << 20;

// Until the first Begin(), nothing is kept.
void Begin();
bool IsOn();
void Add(const void* data, size_t size);  // On any thread.
// Nothing if there was no call. It lasts until the next Begin().
std::optional<absl::string_view> Bytes();

}  // namespace cerebro::observed

#endif  // CEREBRO_ENGINE_EXEC_OBSERVED_H_
