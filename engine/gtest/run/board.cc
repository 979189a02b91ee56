#include "engine/gtest/run/board.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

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

void Board::SetArguments(const std::vector<std::string>& words) {
  arguments_size = absl::StrJoin(words, absl::string_view("\0", 1))
                       .copy(arguments, sizeof(arguments));
}

std::vector<std::string> Board::Arguments() const {
  return absl::StrSplit(absl::string_view(arguments, arguments_size),
                        absl::ByChar('\0'));
}

}  // namespace cerebro::gtest
