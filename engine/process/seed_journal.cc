#include "engine/process/seed_journal.h"

#include <algorithm>
#include <cstring>

namespace cerebro {
namespace {

struct Header {
  SeedJournal::Entry::Kind kind;
  uint8_t name_size;
  uint32_t content_size;
};

}  // namespace

void SeedJournal::set_folder(absl::string_view folder) {
  folder.copy(folder_, sizeof(folder_));
}

std::string SeedJournal::folder() const {
  return {folder_, strnlen(folder_, sizeof(folder_))};
}

void SeedJournal::Write(uint64_t& at, const void* from, size_t size) {
  const size_t first = std::min(size, kSize - at % kSize);
  std::copy_n(static_cast<const char*>(from), first, bytes_ + at % kSize);
  std::copy_n(static_cast<const char*>(from) + first, size - first, bytes_);
  at += size;
}

void SeedJournal::Read(uint64_t& at, void* to, size_t size) const {
  const size_t first = std::min(size, kSize - at % kSize);
  std::copy_n(bytes_ + at % kSize, first, static_cast<char*>(to));
  std::copy_n(bytes_, size - first, static_cast<char*>(to) + first);
  at += size;
}

bool SeedJournal::Append(Entry::Kind kind, absl::string_view name,
                         absl::string_view content) {
  uint64_t at = written_;
  if (content.size() > kMaxEntryBytes ||
      at - taken_ + sizeof(Header) + name.size() + content.size() > kSize)
    return false;
  const Header header = {kind, static_cast<uint8_t>(name.size()),
                         static_cast<uint32_t>(content.size())};
  Write(at, &header, sizeof(header));
  Write(at, name.data(), header.name_size);
  Write(at, content.data(), content.size());
  written_ = at;
  return true;
}

std::vector<SeedJournal::Entry> SeedJournal::Take() {
  std::vector<Entry> entries;
  const uint64_t end = written_;
  // A wild store of the target's may have hit any of this.
  for (uint64_t at = taken_; at < end && end - at <= kSize;) {
    Header header;
    Read(at, &header, sizeof(header));
    if (header.content_size > kMaxEntryBytes) break;
    Entry& entry = entries.emplace_back(
        Entry{header.kind, std::string(header.name_size, '\0'),
              std::string(header.content_size, '\0')});
    Read(at, entry.name.data(), entry.name.size());
    Read(at, entry.content.data(), entry.content.size());
  }
  taken_ = end;
  return entries;
}

}  // namespace cerebro
