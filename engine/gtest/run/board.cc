#include "engine/gtest/run/board.h"

#include <algorithm>

namespace cerebro::gtest {

void MessageList::Add(internal::Result result, absl::string_view file, int line,
                      absl::string_view text) {
  const size_t index = count_++;
  if (index >= kCapacity) return;
  Entry& entry = entries_[index];
  entry.result = result;
  entry.line = line;
  entry.file_size = file.copy(entry.file, sizeof(entry.file));
  entry.text_size = text.copy(entry.text, sizeof(entry.text));
}

std::vector<Message> MessageList::Read() const {
  std::vector<Message> messages;
  for (size_t i = 0; i < std::min(size(), kCapacity); ++i) {
    const Entry& entry = entries_[i];
    messages.push_back({entry.result,
                        {entry.file, entry.file_size},
                        entry.line,
                        {entry.text, entry.text_size}});
  }
  return messages;
}

}  // namespace cerebro::gtest
