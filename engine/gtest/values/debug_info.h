#ifndef CEREBRO_ENGINE_GTEST_VALUES_DEBUG_INFO_H_
#define CEREBRO_ENGINE_GTEST_VALUES_DEBUG_INFO_H_

#include <cstdint>
#include <string>
#include <vector>

#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// An enumerator or a field. A base class is a field with no name.
struct Member {
  std::string name;
  uint64_t bits = 0;
};

struct Members {
  std::vector<Member> list = {};  // As declared.
  bool is_scoped = false;
};

// What the debug information says of the type that `shape` marks; nothing if
// there is none.
Members MembersOf(const internal::Shape& shape);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_DEBUG_INFO_H_
