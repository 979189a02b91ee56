#include "engine/structure/stream_codec.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

namespace cerebro {
namespace {

// zlib writes with no smaller window, and then refers back by 250 at most.
constexpr int kLeastWindowBits = 9;
// zlib clears its hash table for each stream, so that is kept small.
constexpr int kMemoryLevel = 3;
// Only so much of an input is searched at every byte.
constexpr size_t kMaxRawSearch = size_t{8} << 10;
// That search may read the input twice, and so many bytes more.
constexpr size_t kMaxRawWork = size_t{512} << 10;
// So many bytes of plain text cost about as much as one that is read.
constexpr size_t kPlainPerWork = 16;
// Random bytes often decode to less than this.
constexpr size_t kMinRawPlainSize = 4;

const Bytef* Bytes(absl::string_view text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

// malloc() is the target's.
z_stream NewStream() {
  z_stream stream = {};
  stream.zalloc = [](void*, uInt count, uInt size) {
    return operator new (size_t{count} * size);
  };
  stream.zfree = [](void*, void* block) { operator delete(block); };
  return stream;
}

// Returns 0 if `rest` does not start with a gzip header (RFC 1952).
size_t GzipHeaderSize(absl::string_view rest) {
  enum : uint8_t { kHasCrc = 2, kHasExtra = 4, kHasName = 8, kHasComment = 16 };
  if (rest.size() < 12 || rest.substr(0, 3) != "\x1F\x8B\x08") return 0;
  const uint8_t flags = rest[3];
  size_t size = 10;
  if ((flags & kHasExtra) != 0)
    size += 2 + Bytes(rest)[10] + 256 * Bytes(rest)[11];
  for (uint8_t text : {kHasName, kHasComment}) {
    if ((flags & text) != 0)
      size = std::min(rest.find('\0', size), rest.size()) + 1;
  }
  return size + ((flags & kHasCrc) != 0 ? 2 : 0);
}

// RFC 1950, with no preset dictionary.
bool IsZlibHeader(uint8_t method, uint8_t flags) {
  return (method & 0x8F) == Z_DEFLATED && (flags & 0x20) == 0 &&
         (method * 256 + flags) % 31 == 0;
}

}  // namespace

struct StreamCodec::State {
  State() {
    if (inflateInit2(&reader, -kMaxWindowBits) != Z_OK) abort();
  }
  ~State() {
    inflateEnd(&reader);
    for (auto& [key, writer] : writers) deflateEnd(&writer);
  }

  z_stream& Writer(int level, int window_bits) {
    const auto [entry, is_new] =
        writers.try_emplace({level, window_bits}, NewStream());
    if (is_new && deflateInit2(&entry->second, level, Z_DEFLATED, -window_bits,
                               kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
      abort();
    return entry->second;
  }

  z_stream reader = NewStream();
  std::map<std::pair<int, int>, z_stream> writers;
  Bytef plain[kMaxPlainSize];
};

StreamCodec::StreamCodec() = default;
StreamCodec::~StreamCodec() = default;

StreamCodec::State& StreamCodec::state() {
  if (state_ == nullptr) state_ = std::make_unique<State>();
  return *state_;
}

absl::string_view StreamCodec::Header(Stream::Kind kind) {
  constexpr absl::string_view kHeaders[] = {
      "", "\x78\x01", {"\x1F\x8B\x08\0\0\0\0\0\0\x03", 10}};
  return kHeaders[kind];
}

size_t StreamCodec::TrailerSize(Stream::Kind kind) {
  constexpr size_t kSizes[] = {0, 4, 8};
  return kSizes[kind];
}

int StreamCodec::WindowBits(absl::string_view input, Stream stream) {
  if (stream.kind != Stream::kZlib || stream.begin < 2) return kMaxWindowBits;
  return std::min(kMaxWindowBits, 8 + (Bytes(input)[stream.begin - 2] >> 4));
}

uint32_t StreamCodec::Crc32(absl::string_view bytes) {
  return crc32(0, Bytes(bytes), bytes.size());
}

std::optional<StreamCodec::Opened> StreamCodec::Open(absl::string_view input,
                                                     Stream stream) {
  if (stream.begin >= input.size()) return std::nullopt;
  z_stream& reader = state().reader;
  inflateReset(&reader);
  reader.next_in = Bytes(input) + stream.begin;
  reader.avail_in = input.size() - stream.begin;
  reader.next_out = state().plain;
  reader.avail_out = kMaxPlainSize;
  if (inflate(&reader, Z_FINISH) != Z_STREAM_END) return std::nullopt;
  const size_t end = stream.begin + reader.total_in + TrailerSize(stream.kind);
  return Opened{std::string(state().plain, reader.next_out),
                static_cast<uint32_t>(std::min(end, input.size()))};
}

std::vector<Stream> StreamCodec::Find(absl::string_view input, bool finds_raw) {
  // Each try may decode a long way before it fails.
  constexpr size_t kMaxFailedHeaders = 64;
  std::vector<Stream> streams;
  size_t failed_headers = 0;
  size_t raw_work = 0;
  for (uint32_t at = 0; at + 2 < input.size() && streams.size() < kMaxStreams &&
                        failed_headers < kMaxFailedHeaders;
       ++at) {
    Stream stream = {at, Stream::kRaw};
    if (IsZlibHeader(input[at], input[at + 1])) {
      stream = {at + 2, Stream::kZlib};
    } else if (const uint32_t size = GzipHeaderSize(input.substr(at))) {
      stream = {at + size, Stream::kGzip};
    } else if (!finds_raw || at >= kMaxRawSearch ||
               raw_work > kMaxRawWork + 2 * input.size()) {
      continue;
    }
    const std::optional<Opened> opened = Open(input, stream);
    if (stream.kind == Stream::kRaw) {
      raw_work +=
          state().reader.total_in + state().reader.total_out / kPlainPerWork;
      if (opened && opened->plain.size() >= kMinRawPlainSize)
        streams.push_back(stream);
    } else if (opened) {
      streams.push_back(stream);
      at = opened->end - 1;
    } else {
      ++failed_headers;
    }
  }
  return streams;
}

std::string StreamCodec::Write(absl::string_view plain, Stream::Kind kind,
                               bool compresses, int window_bits) {
  z_stream& writer =
      compresses ? state().Writer(6, std::max(window_bits, kLeastWindowBits))
                 : state().Writer(0, kMaxWindowBits);
  deflateReset(&writer);
  std::string bytes(deflateBound(&writer, plain.size()) + 8, '\0');
  writer.next_in = Bytes(plain);
  writer.avail_in = plain.size();
  writer.next_out = reinterpret_cast<Bytef*>(bytes.data());
  writer.avail_out = bytes.size();
  if (deflate(&writer, Z_FINISH) != Z_STREAM_END) abort();
  bytes.resize(writer.total_out);
  if (kind == Stream::kZlib) {
    bytes += NumberForm{NumberForm::kBigEndian, 4}.Encode(
        adler32(1, Bytes(plain), plain.size()));
  } else if (kind == Stream::kGzip) {
    bytes += NumberForm{NumberForm::kLittleEndian, 8}.Encode(
        uint64_t{plain.size()} << 32 | Crc32(plain));
  }
  return bytes;
}

}  // namespace cerebro
