#ifndef CEREBRO_ENGINE_PROGRAM_LIBRARIES_H_
#define CEREBRO_ENGINE_PROGRAM_LIBRARIES_H_

#include <cstddef>
#include <cstdint>

#include "engine/program/facts.h"

namespace cerebro::program {

// The libraries that the program loads as it runs. No run can be undone that
// has loaded one, and its counters would be a fork's alone. So each process
// loads them ahead of main(), and keeps them.
class Libraries {
 public:
  explicit Libraries(Facts& facts) : facts_(facts) { Settle(); }

  // Makes dlclose() do nothing. It patches libc.
  static void KeepAllLoaded();

  // Loads those that any process has noted. Returns whether there was one.
  bool LoadNoted();
  // Whether anything has been loaded since Settle(), by the engine too.
  bool HaveChanged() const;
  void Settle();
  // Notes those that have come since then, and returns whether there was one.
  bool NoteNew();

  // The loader allocates a library's thread-local variables at their first use,
  // which must not be in a run. `address` is in one of the libraries.
  static void AllocateThreadData(const void* address);

 private:
  Facts& facts_;
  size_t loaded_ = 0;
  size_t object_count_ = 0;
  uint64_t loads_ = 0;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LIBRARIES_H_
