#include "tools/ci/seed_archive.h"

#include <zlib.h>

#include <string>

#include "absl/strings/match.h"
#include "engine/base/integer_bytes.h"
#include "engine/base/status_macros.h"

namespace cerebro::ci {
namespace {

constexpr size_t kEntrySize = 46;
constexpr size_t kHeaderSize = 30;
constexpr size_t kMaxSeedBytes = size_t{64} << 20;

// 0 behind the end.
size_t NumberAt(absl::string_view bytes, size_t at, size_t width) {
  return at + width <= bytes.size()
             ? LoadInteger(reinterpret_cast<const uint8_t*>(&bytes[at]), width,
                           false)
             : 0;
}

// `plain` has the right size.
bool Inflate(absl::string_view packed, std::string& plain) {
  z_stream stream = {};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_out = plain.size();
  const bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
                        inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return is_whole && stream.avail_out == 0;
}

}  // namespace

absl::Status ForEachZipped(
    absl::string_view archive,
    absl::FunctionRef<absl::Status(absl::string_view)> visit) {
  absl::Status damaged = absl::InvalidArgumentError(
      "it is no whole ZIP archive under 4 GiB, of stored or deflated files up "
      "to 64 MiB; pack it again with zip");
  const size_t end = archive.rfind("PK\5\6");
  if (end == archive.npos || NumberAt(archive, end + 16, 4) > end)
    return damaged;
  // The count of entries is no use past 65,535.
  absl::string_view list = archive.substr(NumberAt(archive, end + 16, 4));
  while (absl::StartsWith(list, "PK\1\2")) {
    const size_t method = NumberAt(list, 10, 2);
    const size_t packed_size = NumberAt(list, 20, 4);
    const size_t size = NumberAt(list, 24, 4);
    const size_t header = NumberAt(list, 42, 4);
    const size_t begin = header + kHeaderSize +
                         NumberAt(archive, header + 26, 2) +
                         NumberAt(archive, header + 28, 2);
    const size_t entry_size = kEntrySize + NumberAt(list, 28, 2) +
                              NumberAt(list, 30, 2) + NumberAt(list, 32, 2);
    if (begin + packed_size > end || size > kMaxSeedBytes ||
        entry_size > list.size())
      return damaged;
    list.remove_prefix(entry_size);
    if (size == 0) continue;
    const absl::string_view packed = archive.substr(begin, packed_size);
    std::string plain(method == Z_DEFLATED ? size : 0, '\0');
    if (method != 0 && (method != Z_DEFLATED || !Inflate(packed, plain)))
      return damaged;
    CEREBRO_RETURN_IF_ERROR(visit(method == 0 ? packed : plain));
  }
  return absl::StartsWith(list, "PK") ? absl::OkStatus() : damaged;
}

}  // namespace cerebro::ci
