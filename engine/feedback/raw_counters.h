#ifndef CEREBRO_ENGINE_FEEDBACK_RAW_COUNTERS_H_
#define CEREBRO_ENGINE_FEEDBACK_RAW_COUNTERS_H_

#include <cstddef>
#include <cstdint>
#include <string>

// The counters of all modules in their order, as the target has left them.

namespace cerebro {

std::string ReadCounters();
void ClearCounters();
// An address inside that edge, or 0.
uintptr_t EdgePc(size_t edge);

// For handing them to another process, through memory that holds zeros. The
// first raises it to those of so many modules. The second raises the counters
// to it, and leaves zeros.
void ExportCounters(uint8_t* to, size_t module_count);
void ImportCounters(uint8_t* from);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FEEDBACK_RAW_COUNTERS_H_
