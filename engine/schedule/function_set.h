#ifndef CEREBRO_ENGINE_SCHEDULE_FUNCTION_SET_H_
#define CEREBRO_ENGINE_SCHEDULE_FUNCTION_SET_H_

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/model/call_graph.h"

namespace cerebro {

// The functions on one seed's trace, in about a byte each.
class FunctionSet {
 public:
  FunctionSet() = default;

  // `functions` must rise strictly.
  explicit FunctionSet(const std::vector<FunctionId>& functions) {
    FunctionId previous = 0;
    for (FunctionId function : functions) {
      uint32_t gap = function - previous;
      for (; gap >= 0x80; gap >>= 7) gaps_.push_back(gap | 0x80);
      gaps_.push_back(gap);
      previous = function;
    }
    gaps_.shrink_to_fit();
  }

  // Visits the functions below `limit`, in rising order.
  template <typename Visitor>
  void ForEach(FunctionId limit, Visitor visit) const {
    FunctionId function = 0;
    int shift = 0;
    for (char byte : gaps_) {
      function += static_cast<uint32_t>(byte & 0x7F) << shift;
      shift = (byte & 0x80) != 0 ? shift + 7 : 0;
      if (function >= limit) return;
      if (shift == 0) visit(function);
    }
  }

 private:
  std::string gaps_;  // Seven bits a byte; the top bit says that more follow.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_FUNCTION_SET_H_
