#ifndef CEREBRO_ENGINE_BASE_SCRATCH_H_
#define CEREBRO_ENGINE_BASE_SCRATCH_H_

#include <string>

#include "absl/status/status.h"

namespace cerebro {

// A new folder for temporary files, which goes with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const absl::Status& status() const { return status_; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  absl::Status status_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_SCRATCH_H_
