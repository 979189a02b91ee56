#include "analyzer/model/profile_text.h"

#include "absl/strings/str_cat.h"

namespace cerebro {
namespace {

std::string FullName(const ProfileFunction& function) {
  return absl::StrCat(function.name, "@", function.file, ":", function.line);
}

}  // namespace

size_t Utf8CharacterLength(absl::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr uint32_t kLowestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLowestOfLength[length] || code > 0x10FFFF || surrogate) return 0;
  return length;
}

std::string ToUtf8(absl::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    if (const size_t length = Utf8CharacterLength(bytes); length > 0) {
      text.append(bytes.data(), length);
      bytes.remove_prefix(length);
    } else {
      const auto byte = static_cast<uint8_t>(bytes[0]);
      text.push_back(static_cast<char>(0xC0 | byte >> 6));
      text.push_back(static_cast<char>(0x80 | (byte & 0x3F)));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

CallNames::CallNames(const Profile& profile) : profile_(profile) {
  for (uint32_t i = 0; i < profile.functions.size(); ++i) {
    const ProfileFunction& function = profile.functions[i];
    uint32_t& preferred = by_name_.try_emplace(function.name, i).first->second;
    if (profile.functions[preferred].is_local && !function.is_local) {
      preferred = i;
    }
    by_name_and_file_.try_emplace({function.name, function.file}, i);
    by_full_name_.try_emplace(FullName(function), i);
  }
}

std::optional<uint32_t> CallNames::Resolve(const ProfileFunction& caller,
                                           absl::string_view call) const {
  if (const auto it = by_name_and_file_.find({call, caller.file});
      it != by_name_and_file_.end()) {
    return it->second;
  }
  if (const auto it = by_name_.find(call); it != by_name_.end()) {
    return it->second;
  }
  if (const auto it = by_full_name_.find(call); it != by_full_name_.end()) {
    return it->second;
  }
  return std::nullopt;
}

std::string CallNames::Spell(const ProfileFunction& caller,
                             uint32_t callee) const {
  const ProfileFunction& function = profile_.functions[callee];
  return Resolve(caller, function.name) == callee ? function.name
                                                  : FullName(function);
}

}  // namespace cerebro
