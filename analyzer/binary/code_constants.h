#ifndef CEREBRO_ANALYZER_BINARY_CODE_CONSTANTS_H_
#define CEREBRO_ANALYZER_BINARY_CODE_CONSTANTS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "analyzer/binary/disassembler.h"
#include "sancov-hooks/loaded_object.h"

// Finds values in one function's code that an input may need.

namespace cerebro {

// The constants of compares that call no hook, of floating-point numbers, 128
// bits, vectors and short strings, in the forms in which an input may hold
// them.
std::vector<std::string> HooklessConstants(const hooks::LoadedObject& object,
                                           absl::Span<const Instruction> code);

// All that may be floating-point constants, also where another function is to
// compare them.
std::vector<double> FloatConstants(const hooks::LoadedObject& object,
                                   absl::Span<const Instruction> code);

// The string literals whose addresses the code takes, of any width, as UTF-8.
std::vector<std::string> WholeLiterals(const hooks::LoadedObject& object,
                                       absl::Span<const Instruction> code);

// The texts that the code builds in place, as compilers do with short literals.
std::vector<std::string> InlinedStrings(const hooks::LoadedObject& object,
                                        absl::Span<const Instruction> code);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_CODE_CONSTANTS_H_
