#ifndef CEREBRO_ENGINE_AIM_FOCUS_H_
#define CEREBRO_ENGINE_AIM_FOCUS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/aim/aim.h"

namespace cerebro {

inline constexpr char kNoLines[] =
    "the fuzzer has no source lines; compile it with -g or -gline-tables-only, "
    "and do not strip it";

// Adds the lines of a -focus list. Fails for an item that names no code.
absl::Status AddFocus(absl::string_view list, bool has_lines, Aim& aim);

// Adds the lines of the functions of that name. Returns whether there is one.
bool AddFunction(absl::string_view name, Aim& aim);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_FOCUS_H_
