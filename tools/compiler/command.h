#ifndef CEREBRO_TOOLS_COMPILER_COMMAND_H_
#define CEREBRO_TOOLS_COMPILER_COMMAND_H_

#include <string>
#include <vector>

namespace cerebro::compiler {

struct Toolchain {
  bool is_clang = true;  // Or else GCC.
  std::string engine;    // The path of libcerebro_engine.a.
  std::string borders;   // Of libcerebro_borders.a.
  std::string stub;      // Of libcerebro_idle_hooks.a.
};

// Returns the real compiler's arguments for those given to the stand-in. Code
// is instrumented unless -fno-sanitize=fuzzer says otherwise. A program gets
// the engine if it is linked with -fsanitize=fuzzer, and else the stub that
// cerebro-run needs.
std::vector<std::string> Rewrite(const std::vector<std::string>& arguments,
                                 const Toolchain& toolchain);

}  // namespace cerebro::compiler

#endif  // CEREBRO_TOOLS_COMPILER_COMMAND_H_
