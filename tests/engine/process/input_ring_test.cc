#include "engine/process/input_ring.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

TEST(InputRingTest, TheHistoryIsTheKeptInputsAndThenTheLatestInOrder) {
  constexpr size_t kCapacity = 1 << 20;
  std::vector<uint64_t> memory(
      (sizeof(InputRing) + InputRing::RoomFor(kCapacity)) / 8 + 1);
  InputRing& ring = *reinterpret_cast<InputRing*>(memory.data());
  ring.set_capacity(kCapacity);
  ring.Keep("kept");
  const auto input = [](size_t i) {
    return std::to_string(i) + std::string(i * 37 % 900, '.');
  };
  constexpr size_t kInputs = 5000;
  for (size_t i = 0; i < kInputs; ++i) {
    ring.Put(input(i));
    ASSERT_EQ(ring.current(), input(i));
    ring.Commit();
  }
  ring.Put("failing");

  const std::vector<std::string> history = ring.History();
  ASSERT_GT(history.size(), 400U);
  EXPECT_EQ(history[0], "kept");
  for (size_t i = 1; i < history.size(); ++i)
    ASSERT_EQ(history[i], input(kInputs - history.size() + i));
}

}  // namespace
}  // namespace cerebro
