#ifndef CEREBRO_ENGINE_PROGRAM_REAL_RUN_H_
#define CEREBRO_ENGINE_PROGRAM_REAL_RUN_H_

#include "absl/strings/string_view.h"
#include "engine/program/facts.h"
#include "engine/program/sandbox/work_folder.h"
#include "engine/watch/supervisor.h"

namespace cerebro::program {

// Starts the program as a user would, but in the sandbox. Returns whether it
// dies of a fault or a sanitizer reports one, in one of a few tries.
bool FailsByItself(Supervisor& supervisor, const Invocation& invocation,
                   const WorkFolder::Plan& plan, const Facts& facts,
                   absl::string_view input);

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_REAL_RUN_H_
