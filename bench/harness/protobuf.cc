// A large C++ program, for bench/scale: parses a .proto file, builds its
// descriptors, and has each message type read the input as bytes and print it.
// All of protoc's code generators are linked in too, and the code that they
// make of a large schema.

#include <cstdint>
#include <memory>
#include <string>

#include "google/protobuf/compiler/parser.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/dynamic_message.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"

namespace protobuf = google::protobuf;

namespace {

struct Silence : protobuf::io::ErrorCollector {
  void AddError(int, int, const std::string&) override {}
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const protobuf::LogSilencer silencer;
  Silence silence;
  protobuf::io::ArrayInputStream stream(data, static_cast<int>(size));
  protobuf::io::Tokenizer tokenizer(&stream, &silence);
  protobuf::compiler::Parser parser;
  parser.RecordErrorsTo(&silence);
  protobuf::FileDescriptorProto parsed;
  if (!parser.Parse(&tokenizer, &parsed)) return 0;
  parsed.set_name("input.proto");
  protobuf::DescriptorPool pool;
  const protobuf::FileDescriptor* file = pool.BuildFile(parsed);
  if (file == nullptr) return 0;
  protobuf::DynamicMessageFactory factory;
  for (int i = 0; i < file->message_type_count(); ++i) {
    const std::unique_ptr<protobuf::Message> message(
        factory.GetPrototype(file->message_type(i))->New());
    message->ParsePartialFromArray(data, static_cast<int>(size));
    message->DebugString();
  }
  return 0;
}
