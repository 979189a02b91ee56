#ifndef CEREBRO_ENGINE_WATCH_PROGRAM_FILE_H_
#define CEREBRO_ENGINE_WATCH_PROGRAM_FILE_H_

#include <cstdint>
#include <string>

namespace cerebro {

enum class ProgramKind : uint8_t {
  kFuzzer,   // It has this version of the engine.
  kProgram,  // cerebro-run can run it: it has the stub, or is libtool's script
             // for one that has.
  kStaticProgram,
  kOther,
};

// The file that runs: `path` itself, or the one behind libtool's script.
std::string ExecutableOf(const std::string& path);

ProgramKind KindOfProgram(const std::string& path);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_PROGRAM_FILE_H_
