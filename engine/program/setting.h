#ifndef CEREBRO_ENGINE_PROGRAM_SETTING_H_
#define CEREBRO_ENGINE_PROGRAM_SETTING_H_

#include <cstddef>

#include "engine/program/facts.h"
#include "engine/program/libraries.h"
#include "engine/program/pacer.h"
#include "engine/program/sandbox/work_folder.h"
#include "engine/program/streams.h"
#include "engine/program/stub.h"

namespace cerebro::program {

// What a worker's two ways of running the program share.
struct Setting {
  Stub& stub;
  Channel& channel;
  Facts& facts;
  WorkFolder& folder;
  Streams& streams;
  Libraries& libraries;
};

struct RunRequest {
  Streams::Output output = Streams::Output::kMuted;
  bool checks_leaks = false;  // Only a fork does.
  // Its unwritten local variables are zeros, in the loop and in a fork alike.
  bool has_clean_stack = false;
  Pace pace = {};
};

// How a run has ended, other than by a failure.
struct RunEnd {
  int exit_code = 0;
  size_t stack_depth = 0;
  bool is_cut_short = false;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_SETTING_H_
