#ifndef CEREBRO_ENGINE_PROGRAM_SANDBOX_DIVERSION_H_
#define CEREBRO_ENGINE_PROGRAM_SANDBOX_DIVERSION_H_

#include <string>

#include "engine/program/facts.h"

namespace cerebro::program {

// Lets the program write where it is used to, in two cases that the sandbox
// refuses: a link in the work folder becomes a copy of its file, and a new file
// in /tmp lies in the work folder. Notes any other write that is refused.
void DivertWrites(const std::string& work_folder, Facts& facts);

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_SANDBOX_DIVERSION_H_
