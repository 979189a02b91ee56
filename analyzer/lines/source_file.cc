#include "analyzer/lines/source_file.h"

#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/text.h"

namespace cerebro {

std::optional<SourceOnDisk> ReadSource(const LineTable::File& file) {
  constexpr size_t kMaxBytes = size_t{256} << 20;
  if (FileSize(file.path) == 0) return std::nullopt;  // As for a pipe.
  const absl::StatusOr<std::string> text = ReadFile(file.path, kMaxBytes);
  if (!text.ok()) return std::nullopt;
  SourceOnDisk source = {absl::StrSplit(NormalizeText(*text), '\n'),
                         file.object->Predates(file.path, *text)};
  if (source.lines.back().empty()) source.lines.pop_back();
  return source;
}

}  // namespace cerebro
