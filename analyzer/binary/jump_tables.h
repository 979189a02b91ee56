#ifndef CEREBRO_ANALYZER_BINARY_JUMP_TABLES_H_
#define CEREBRO_ANALYZER_BINARY_JUMP_TABLES_H_

#include <cstdint>
#include <map>
#include <vector>

#include "absl/types/span.h"
#include "analyzer/binary/disassembler.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro {

// By the address of an indirect jump: where it can land, each place once.
using Cases = std::map<uintptr_t, std::vector<uintptr_t>>;

// Reads the tables of a function's switches and computed gotos.
Cases FindCases(const hooks::LoadedObject& object,
                absl::Span<const Instruction> code);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_JUMP_TABLES_H_
