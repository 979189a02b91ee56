#ifndef CEREBRO_ENGINE_PROGRAM_PACER_H_
#define CEREBRO_ENGINE_PROGRAM_PACER_H_

#include "engine/base/clock.h"
#include "engine/process/channel.h"
#include "engine/program/facts.h"
#include "engine/program/stub.h"

// Cuts a mutant short that takes far longer than its parent, at the cost of no
// process. Such a run is no finding, so now and then one is waited for.

namespace cerebro::program {

// For a mutant whose parent takes `expected`.
struct Pace {
  static Pace Of(Ticks expected, Facts& facts);

  Ticks allowed = 0;  // 0 if the run is not paced.
  bool cuts = false;  // If not, the time beyond is only counted.
};

// Call once in the process that runs the program. `cut` must not return. With
// `borders`, the process lives on, so it is called only from the program's own
// code, and not from a sanitizer's, libc's or the engine's.
void StartPacing(Facts& facts, const Channel& channel, const Borders* borders,
                 void (*cut)());

// Right before each run.
void BeginPacedRun(const Pace& pace);

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_PACER_H_
