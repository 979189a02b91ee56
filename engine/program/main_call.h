#ifndef CEREBRO_ENGINE_PROGRAM_MAIN_CALL_H_
#define CEREBRO_ENGINE_PROGRAM_MAIN_CALL_H_

#include <csignal>
#include <cstddef>
#include <string>
#include <vector>

#include "engine/program/stub.h"

// Starts the program inside this process, and catches its end.

namespace cerebro::program {

// The engine's handlers for these are not to show in the program.
inline constexpr int kRequests[] = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2};

// Call once in a worker. Unless it `patches_libc`, a program's _exit() is not
// caught.
void PrepareMain(const Stub& stub, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment,
                 bool patches_libc);

// Runs the constructors, main(), the exit handlers and the destructors. Then,
// or at _exit(), calls `on_end`, which must not return.
[[noreturn]] void CallMain(void (*on_end)(int code), bool has_clean_stack);

// For whoever takes over from the program.
void LeaveMain();
// From the one to the other.
extern bool is_in_main;

// How far the program's stack has reached below its start, since that.
size_t StackDepth();
void ResetStackDepth();

// This one's, for the program when it runs in `work_folder`.
std::vector<std::string> EnvironmentFor(const std::string& work_folder);

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_MAIN_CALL_H_
