#ifndef CEREBRO_ENGINE_BASE_COMMAND_H_
#define CEREBRO_ENGINE_BASE_COMMAND_H_

#include <string>
#include <vector>

namespace cerebro {

// In the command line that cerebro-run gives the engine, the program's own
// follows this.
inline constexpr char kProgramSeparator[] = "--cerebro-program";

// Commands that are printed for a user to paste into a shell.

// Quotes `word` if it needs that. The result is printable ASCII or UTF-8.
std::string ShellWord(const std::string& word);

// Returns the command that runs `inputs`, which is shell text, with those of a
// fuzzer's `arguments` that decide whether an input fails. For a program it is
// one of cerebro-run.
std::string ReplayCommand(const std::string& program,
                          const std::vector<std::string>& arguments,
                          const std::string& inputs);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_COMMAND_H_
