#include "analyzer/binary/image_strings.h"

#include "absl/strings/ascii.h"
#include "analyzer/binary/machine_code.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

constexpr size_t kMinLength = 2;
constexpr size_t kMaxLength = 1024;
constexpr size_t kLeastUnterminated = 128;
// A pool has at least so many words, of at most so many bytes with their zeros.
constexpr size_t kLeastPoolWords = 12;
constexpr size_t kMaxPoolEntry = 40;
// A table has ended after this many words that are not 0 and point to no text.
constexpr size_t kMaxTableGap = 12;
constexpr size_t kMaxTableWords = 8192;

const ElfW(Phdr) *
    ReadOnlySegmentOf(const hooks::LoadedObject& object, uintptr_t address) {
  const ElfW(Phdr)* segment = object.SegmentOf(address);
  return segment != nullptr && (segment->p_flags & (PF_R | PF_W)) == PF_R
             ? segment
             : nullptr;
}

}  // namespace

std::vector<std::string> ImageStrings::NewStringsOf(
    const ProgramFunction& function) {
  std::vector<std::string> strings;
  const hooks::LoadedObject object = hooks::StayingObjectAt(function.address);
  ForEachDataReference(object, function.address, function.code_size,
                       [&](uintptr_t address) {
                         if (Collect(object, address, strings)) {
                           CollectPool(object, address, strings);
                         } else {
                           CollectTable(object, address, 0, strings);
                         }
                       });
  return strings;
}

// Returns whether there is text at `address`, new or not.
bool ImageStrings::Collect(const hooks::LoadedObject& object, uintptr_t address,
                           std::vector<std::string>& strings) {
  const ElfW(Phdr)* segment = ReadOnlySegmentOf(object, address);
  if (segment == nullptr) return false;
  const auto* text = reinterpret_cast<const char*>(address);
  const size_t limit = std::min(kMaxLength, object.End(*segment) - address);
  size_t size = 0;
  while (size < limit &&
         (absl::ascii_isprint(text[size]) || absl::ascii_isspace(text[size]))) {
    ++size;
  }
  // So long an array is text even with no zero behind it.
  if (size < kMinLength ||
      (size < std::min(limit, kLeastUnterminated) && text[size] != '\0'))
    return false;
  if (strings_.insert(address).second) {
    // Not by memcpy, which a sanitizer would check against the variable's size.
    std::string& copy = strings.emplace_back();
    for (size_t i = 0; i < size; ++i) copy.push_back(text[i]);
  }
  return true;
}

// Words with only zeros in between, as in char keywords[][16], or in one
// string that a macro has joined.
void ImageStrings::CollectPool(const hooks::LoadedObject& object,
                               uintptr_t address,
                               std::vector<std::string>& strings) {
  if (!pools_.insert(address).second) return;
  const uintptr_t end = object.End(*object.SegmentOf(address));
  std::vector<uintptr_t> words = {address};
  for (uintptr_t at = address + 1; at < end && words.size() < kMaxTableWords &&
                                   at - words.back() <= kMaxPoolEntry;
       ++at) {
    if (ReadAt<char>(at) == '\0') continue;
    if (ReadAt<char>(at - 1) == '\0') words.push_back(at);
    if (!absl::ascii_isgraph(ReadAt<char>(at))) break;
  }
  if (words.size() < kLeastPoolWords) return;
  for (const uintptr_t word : words) Collect(object, word, strings);
}

void ImageStrings::CollectTable(const hooks::LoadedObject& object,
                                uintptr_t address, int depth,
                                std::vector<std::string>& strings) {
  const ElfW(Phdr)* segment = object.SegmentOf(address);
  if (segment == nullptr || address % sizeof(uintptr_t) != 0) return;
  const uintptr_t end = std::min(object.Begin(*segment) + segment->p_filesz,
                                 address + kMaxTableWords * sizeof(uintptr_t));
  size_t gap = 0;
  for (uintptr_t at = address; at + sizeof(at) <= end && gap < kMaxTableGap &&
                               table_words_.insert(at).second;
       at += sizeof(at)) {
    const auto pointer = ReadAt<uintptr_t>(at);
    if (Collect(object, pointer, strings)) {
      gap = 0;
      continue;
    }
    gap += pointer != 0;  // A hash table has many empty slots.
    // Position-independent code reaches a global table through the GOT.
    if (at == address && depth == 0) CollectTable(object, pointer, 1, strings);
  }
}

bool IsInReadOnlyImage(uintptr_t address) {
  return ReadOnlySegmentOf(hooks::StayingObjectAt(address), address) != nullptr;
}

}  // namespace cerebro
