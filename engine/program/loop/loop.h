#ifndef CEREBRO_ENGINE_PROGRAM_LOOP_LOOP_H_
#define CEREBRO_ENGINE_PROGRAM_LOOP_LOOP_H_

#include <csetjmp>
#include <cstdint>
#include <optional>

#include "engine/program/loop/run_heap.h"
#include "engine/program/loop/snapshot.h"
#include "engine/program/setting.h"

namespace cerebro::program {

// Runs the program in this process, and puts back all that it has changed.
// There is one in a process, which must have started its ForkServer.
//
// A harness with __AFL_LOOP stays in its loop from one run to the next, until
// it exits or has had its rounds.
class Loop {
 public:
  explicit Loop(const Setting& setting);

  // Returns nothing, with the run's counters and its files left over, if the
  // input has to run in a fork. Ends the worker if the run cannot be undone.
  std::optional<RunEnd> Run(const RunRequest& request);

  // Of the latest run that has returned nothing; it follows "the program".
  const char* deed() const { return deed_; }
  // Whether the program is waiting for its next input.
  bool is_suspended() const { return is_suspended_; }

 private:
  bool Prepare();
  [[noreturn]] void Start(bool has_clean_stack);
  void Undo();
  [[noreturn]] static void Leave();
  static void AwaitInput(unsigned rounds);

  static inline Loop* active_;
  const Setting setting_;
  const uintptr_t engine_frame_;
  RunHeap heap_;
  std::optional<Snapshot> snapshot_;
  jmp_buf engine_;
  jmp_buf program_;
  RunEnd end_;
  const char* deed_ = nullptr;
  bool is_suspended_ = false;
  unsigned round_ = 0;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LOOP_LOOP_H_
