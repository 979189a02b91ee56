#include "engine/structure/envelope.h"

#include <algorithm>
#include <utility>

namespace cerebro {

std::optional<Envelope> Envelope::Open(const Parent& outer, Stream stream,
                                       StreamCodec& codec) {
  if (const size_t within = std::exchange(stream.within, 0); within > 0) {
    const std::vector<Stream>& streams = outer.layout.streams;
    std::optional<Envelope> around;
    if (within <= streams.size() && streams[within - 1].within == 0)
      around = Open(outer, streams[within - 1], codec);
    auto inner = around ? Open({around->plain(), SIZE_MAX, {}}, stream, codec)
                        : std::nullopt;
    if (inner) inner->around_ = std::make_shared<Envelope>(*std::move(around));
    return inner;
  }
  std::optional<StreamCodec::Opened> opened = codec.Open(outer.bytes, stream);
  if (!opened) return std::nullopt;
  return Envelope(outer, stream, *std::move(opened), codec);
}

Envelope::Envelope(const Parent& outer, Stream stream,
                   StreamCodec::Opened opened, StreamCodec& codec)
    : outer_(outer),
      stream_(stream),
      end_(opened.end),
      plain_(std::move(opened.plain)),
      codec_(&codec) {
  outer_.layout.DropLengthsIn(stream_.begin, end_);
  if (plain_.empty()) return;
  crc_fields_ = FieldsHolding(StreamCodec::Crc32(plain_));
  // A small number is anywhere by chance: it has to be near the CRC or in front
  // of the stream.
  constexpr uint32_t kNear = 16;
  size_fields_ = FieldsHolding(plain_.size());
  std::erase_if(size_fields_, [this](const Field& size) {
    const auto is_near = [&](const Field& crc) {
      return size.position + kNear - crc.position <= 2 * kNear &&
             size.form == crc.form;
    };
    const auto is_same = [&](const Length& length) {
      return length.field.position < size.end() &&
             size.position < length.field.end();
    };
    const std::vector<Length>& lengths = outer_.layout.lengths;
    return std::any_of(lengths.begin(), lengths.end(), is_same) ||
           (std::none_of(crc_fields_.begin(), crc_fields_.end(), is_near) &&
            size.end() + StreamCodec::Header(stream_.kind).size() !=
                stream_.begin);
  });
}

std::vector<Field> Envelope::FieldsHolding(uint32_t value) const {
  constexpr size_t kMaxFields = 8;
  std::vector<Field> fields;
  for (auto encoding : {NumberForm::kLittleEndian, NumberForm::kBigEndian}) {
    const NumberForm form = {encoding, 4};
    const std::string bytes = form.Encode(value);
    for (size_t at = outer_.bytes.find(bytes);
         at != std::string::npos && fields.size() < kMaxFields;
         at = outer_.bytes.find(bytes, at + 1)) {
      if (at + form.size <= stream_.begin || at >= end_)
        fields.push_back({static_cast<uint32_t>(at), form.size, form});
    }
  }
  return fields;
}

void Envelope::Seal(absl::string_view plain, bool compresses, size_t max_size,
                    Parent& input) const {
  constexpr size_t kStoredOverhead = 16;
  input = outer_;
  const auto fill = [&input](const std::vector<Field>& fields, uint32_t value) {
    for (const Field& field : fields)
      input.bytes.replace(field.position, field.size, field.form.Encode(value));
  };
  if (!crc_fields_.empty()) fill(crc_fields_, StreamCodec::Crc32(plain));
  fill(size_fields_, plain.size());

  const uint32_t old_size = end_ - stream_.begin;
  const std::string bytes =
      codec_->Write(plain, stream_.kind,
                    compresses || input.bytes.size() - old_size + plain.size() +
                                          kStoredOverhead >
                                      max_size,
                    StreamCodec::WindowBits(outer_.bytes, stream_));
  input.bytes.replace(stream_.begin, old_size, bytes);
  // Told as a change just inside the stream, which every part around it has.
  const auto new_size = static_cast<uint32_t>(bytes.size());
  const uint32_t common = std::min(old_size, new_size);
  if (old_size != new_size) {
    input.layout.Follow(
        {Shift{stream_.begin + 1, old_size - common, new_size - common}},
        input.bytes);
  }
  input.focus = stream_.begin;
  if (around_)
    around_->Seal(std::string(input.bytes), compresses, max_size, input);
}

}  // namespace cerebro
