// The files that a test's own code asks for.

#include <cstdlib>

#include "cerebro/internal/abi.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/process/channel.h"

namespace cerebro::internal {
namespace {

Text TextOf(const std::string& text) { return {text.data(), text.size()}; }

// This may be before main(), when there is no test to fail.
template <typename T>
T ValueOrExit(absl::StatusOr<T> value) {
  if (value.ok()) return *std::move(value);
  Log("ERROR: %s\n", value.status().message());
  exit(1);
}

}  // namespace

void cerebro_fuzz_test_v3_read_files(Text path, void* context,
                                     bool (*wants)(void* context, Text path),
                                     void (*take)(void* context,
                                                  Text content)) {
  const std::string place(path.data, path.size);
  if (wants == nullptr)
    return take(context, TextOf(ValueOrExit(ReadFile(place, kMaxInputSize))));
  if (KindOfPath(place) != PathKind::kDirectory) {
    Log("WARNING: '%s' is no folder, so it gives no seeds\n", Printable(place));
    return;
  }
  for (const FileEntry& file : ValueOrExit(ListFiles(place)).files) {
    if (wants(context, TextOf(file.path)))
      take(context, TextOf(ValueOrExit(ReadFile(file.path, kMaxInputSize))));
  }
}

void cerebro_fuzz_test_v3_parse_dictionary(
    Text text, void* context, void (*take)(void* context, Text entry),
    void (*refuse)(void* context, Text why)) {
  const DictionaryFile dictionary = ParseDictionary({text.data, text.size});
  for (const std::string& entry : dictionary.entries)
    take(context, TextOf(entry));
  for (const std::string& why : dictionary.problems)
    refuse(context, TextOf(why));
}

}  // namespace cerebro::internal
