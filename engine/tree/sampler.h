#ifndef CEREBRO_ENGINE_TREE_SAMPLER_H_
#define CEREBRO_ENGINE_TREE_SAMPLER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

namespace cerebro {

// Chooses what to try next in a tree that may be too large to try whole: a
// greedy bandit over suffixes and ways to read a file, and below each of those
// one over folders.
class Sampler {
 public:
  enum class Reading : uint8_t { kWhole, kLiterals, kBlocks };

  struct Draw {
    size_t file;  // An index.
    Reading reading;
    size_t round;  // How often it has been drawn before.
  };
  struct Yield {
    double finds = 0;
    double cost = 0;
    bool has_more = false;  // The file is to be drawn again.
  };

  explicit Sampler(const std::vector<std::string>& files);

  bool is_done() const { return best_.empty(); }
  void Next(absl::FunctionRef<Yield(const Draw&)> try_out);

 private:
  // By rate, and then by ~index.
  using Ranking = std::priority_queue<std::pair<double, size_t>>;

  struct Arm {
    double finds = 1;
    double cost = 1;
    // Returns the new rate of finds.
    double Add(const Yield& yield);
  };
  struct Folder : Arm {
    std::deque<Draw> draws;
  };
  struct Suffix : Arm {
    Ranking best;  // Of folders_.
  };

  std::vector<Folder> folders_;
  std::vector<Suffix> suffixes_;
  Ranking best_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_TREE_SAMPLER_H_
