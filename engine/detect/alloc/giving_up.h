#ifndef CEREBRO_ENGINE_DETECT_ALLOC_GIVING_UP_H_
#define CEREBRO_ENGINE_DETECT_ALLOC_GIVING_UP_H_

#include <cstdint>

#include "absl/types/span.h"
#include "engine/detect/code_roles.h"

namespace cerebro {

// This thread is ending by `signal`, or exiting if that is 0. Before, a call
// has failed with that context and stack, and `later_calls` have worked.
//
// Returns null if the ending is a bug. Otherwise the target gives up on
// purpose, and would do so in any context that shares the frames up to the
// result.
const Context::Frame* GivesUp(int signal, const Context& failed,
                              absl::Span<const uintptr_t> failed_stack,
                              uint64_t later_calls, CodeRoles& roles);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_ALLOC_GIVING_UP_H_
