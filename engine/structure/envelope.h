#ifndef CEREBRO_ENGINE_STRUCTURE_ENVELOPE_H_
#define CEREBRO_ENGINE_STRUCTURE_ENVELOPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/structure/layout.h"
#include "engine/structure/stream_codec.h"

namespace cerebro {

// An input with one stream opened, so that other plain text can be put there.
class Envelope {
 public:
  // Returns nothing if the stream is broken. `codec` must outlive the result.
  static std::optional<Envelope> Open(const Parent& outer, Stream stream,
                                      StreamCodec& codec);

  const std::string& plain() const { return plain_; }

  // Makes `input` the outer input with `plain` in the stream, and its lengths
  // right. The text is compressed if asked for, or to stay within `max_size`.
  void Seal(absl::string_view plain, bool compresses, size_t max_size,
            Parent& input) const;

 private:
  Envelope(const Parent& outer, Stream stream, StreamCodec::Opened opened,
           StreamCodec& codec);

  std::vector<Field> FieldsHolding(uint32_t value) const;

  // If there is one, `outer_` is its plain text.
  std::shared_ptr<const Envelope> around_;
  Parent outer_;
  Stream stream_;
  uint32_t end_;
  std::string plain_;
  StreamCodec* codec_;
  // Outside the stream, and about its plain text, as in a ZIP file.
  std::vector<Field> crc_fields_;
  std::vector<Field> size_fields_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_ENVELOPE_H_
