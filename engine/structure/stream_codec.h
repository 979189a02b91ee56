#ifndef CEREBRO_ENGINE_STRUCTURE_STREAM_CODEC_H_
#define CEREBRO_ENGINE_STRUCTURE_STREAM_CODEC_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/structure/layout.h"

namespace cerebro {

// Reads and writes the zlib, gzip and raw deflate streams in an input.
class StreamCodec {
 public:
  // A stream with more plain text is left alone.
  static constexpr size_t kMaxPlainSize = size_t{64} << 10;
  static constexpr size_t kMaxStreams = 8;
  static constexpr int kMaxWindowBits = 15;

  struct Opened {
    std::string plain;
    uint32_t end;  // Behind the trailer, which need not have been right.
  };

  StreamCodec();
  ~StreamCodec();

  std::optional<Opened> Open(absl::string_view input, Stream stream);

  // Returns the streams that have a header. With `finds_raw`, also those that
  // have none: that is slower, and some of them are chance.
  std::vector<Stream> Find(absl::string_view input, bool finds_raw);

  // Returns the deflated text and the trailer. Without `compresses` the text
  // stays as it is, which is far quicker.
  std::string Write(absl::string_view plain, Stream::Kind kind, bool compresses,
                    int window_bits = kMaxWindowBits);

  static absl::string_view Header(Stream::Kind kind);
  static size_t TrailerSize(Stream::Kind kind);
  // How far back the header of a stream that opens lets it refer, as a power of
  // two.
  static int WindowBits(absl::string_view input, Stream stream);
  static uint32_t Crc32(absl::string_view bytes);

 private:
  struct State;
  State& state();

  std::unique_ptr<State> state_;  // Made on first use.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_STREAM_CODEC_H_
