#include "engine/heap/asan_runtime.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "analyzer/binary/elf_file.h"
#include "engine/base/sanitizer.h"
#include "engine/heap/asan_chunk.h"

namespace cerebro::asan {
namespace {

constexpr int kOldestClang = 14;
constexpr int kNewestClang = 22;

// The runtime does not tell its version, but comes with the compiler, whose
// version is in the executable.
bool IsTestedRuntime() {
  constexpr absl::string_view kMark = "clang version ";
  if (!hooks::ObjectAt(reinterpret_cast<uintptr_t>(__asan_get_shadow_mapping))
           .is_executable())
    return false;
  const ElfFile file(kOwnExecutable);
  int64_t newest = 0;
  for (const ElfW(Shdr) & section : file.sections()) {
    if (file.NameOf(section) != ".comment") continue;
    const absl::Span<const char> bytes = file.ItemsOf<char>(section);
    for (const absl::string_view rest :
         absl::StrSplit(absl::string_view(bytes.data(), bytes.size()), kMark)) {
      int64_t version = 0;
      if (absl::SimpleAtoi(rest.substr(0, rest.find('.')), &version))
        newest = std::max(newest, version);
    }
  }
  return newest >= kOldestClang && newest <= kNewestClang;
}

// A block that has outlived its run has two frames of its stack, and a
// suppression may name any other.
bool SuppressesLeaks() {
  const auto names_file = [](const char* options) {
    return absl::StrContains(absl::NullSafeStringView(options),
                             "suppressions=");
  };
  return AsanOption("detect_leaks", 1) != 0 &&
         (names_file(getenv("LSAN_OPTIONS")) ||
          names_file(CallIfLinked(__lsan_default_options)) ||
          !absl::NullSafeStringView(CallIfLinked(__lsan_default_suppressions))
               .empty());
}

}  // namespace

bool HasKnownLayout() {
  constexpr size_t kSize = kGranule + 5;
  size_t scale = 0;
  CallIfLinked(__asan_get_shadow_mapping, &scale, &shadow_offset);
  if (size_t{1} << scale != kGranule) return false;
  void* const block = CallIfLinked(__interceptor_malloc, kSize);
  const volatile ChunkHeader& header = HeaderOf(block);
  const volatile uint8_t* const shadow = ShadowOf(block);
  const bool is_allocated =
      header.state == ChunkHeader::kAllocated &&
      (header.flags & ~ChunkHeader::kIgnoredByLsan) ==
          ChunkHeader::FlagsOf(kMalloc, kMallocAlignment) &&
      header.size_high == 0 && header.size == kSize && shadow[-2] == kRedZone &&
      shadow[0] == 0 && shadow[1] == kSize % kGranule;
  CallIfLinked(__interceptor_free, block);
  return is_allocated && header.state == ChunkHeader::kQuarantined &&
         shadow[0] == kFreed;
}

const char* WhyUnsuited(Settings& settings) {
  if (!IsTestedRuntime())
    return "it is tested only with the static ASan of Clang 14 to 22";
  if (AsanOption("include", 0) + AsanOption("include_if_exists", 0) != 0)
    return "ASAN_OPTIONS includes a file";
  if (AsanOption("halt_on_error", 1) == 0) return "halt_on_error=0";
  if (AsanOption("max_free_fill_size", 0) != 0) return "max_free_fill_size";
  if (SuppressesLeaks()) return "LeakSanitizer has suppressions";
  if (!HasKnownLayout()) return "ASan's options or blocks are not as expected";
  settings.fill_byte = AsanOption("malloc_fill_byte", settings.fill_byte);
  settings.fill_size = AsanOption("max_malloc_fill_size", settings.fill_size);
  if (const size_t limit_mb = AsanOption("max_allocation_size_mb", 0))
    settings.largest_block = limit_mb << 20;
  settings.takes_stacks = AsanOption("malloc_context_size", 2) >= 2;
  settings.follows_frame_pointers = AsanOption("fast_unwind_on_malloc", 1) != 0;
  return nullptr;
}

}  // namespace cerebro::asan
