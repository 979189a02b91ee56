#include "engine/watch/mailbox.h"

#include <cstring>

#include "absl/strings/str_split.h"

namespace cerebro {

void Mailbox::PutStrings(const std::vector<std::string>& strings) {
  payload_size = 0;
  for (const std::string& text : strings) {
    if (text.size() >= sizeof(payload) - payload_size) break;
    std::memcpy(payload + payload_size, text.c_str(), text.size() + 1);
    payload_size += text.size() + 1;
  }
}

std::vector<std::string> Mailbox::Strings() const {
  if (payload_size == 0) return {};
  return absl::StrSplit(absl::string_view(payload, payload_size - 1),
                        absl::ByChar('\0'));
}

}  // namespace cerebro
