#ifndef CEREBRO_ENGINE_PROGRAM_SANDBOX_SYSCALL_FILTER_H_
#define CEREBRO_ENGINE_PROGRAM_SANDBOX_SYSCALL_FILTER_H_

namespace cerebro::program {

// Has seccomp refuse what Landlock does not cover: sockets, the attributes of
// files, and what other processes own. Without `has_truncate_right`, in
// Landlock, also what would cut a file short. Sets errno if it fails.
bool FilterSystemCalls(bool has_truncate_right);

// Likewise for signals to any other process than this one.
bool FilterSignals();

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_SANDBOX_SYSCALL_FILTER_H_
