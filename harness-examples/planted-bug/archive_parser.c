// A parser for a toy archive format, with one planted bug, and its harness.
//
//   archive := "CRBR" version:u32 record*
//   record  := tag:4 length:u8 payload

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { kVersion = 0x00020001, kHeaderSize = 8, kRecordHeaderSize = 5 };

typedef struct {
  char* name;
  size_t name_capacity;
  unsigned checksum;
} Archive;

static void SetName(Archive* archive, const uint8_t* name, size_t length) {
  free(archive->name);
  archive->name_capacity = length + 1;
  archive->name = calloc(archive->name_capacity, 1);
  memcpy(archive->name, name, length);
}

// Not inlined, so that the report names it.
__attribute__((noinline)) static void Rename(Archive* archive,
                                             const uint8_t* name,
                                             size_t length) {
  // The bug: the new name may be longer than name_capacity.
  if (archive->name != NULL) memcpy(archive->name, name, length);
}

static void ParseRecords(Archive* archive, const uint8_t* data, size_t size) {
  while (size >= kRecordHeaderSize && data[4] <= size - kRecordHeaderSize) {
    const size_t length = data[4];
    const uint8_t* payload = data + kRecordHeaderSize;
    if (memcmp(data, "NAME", 4) == 0) {
      SetName(archive, payload, length);
    } else if (memcmp(data, "MOVE", 4) == 0) {
      Rename(archive, payload, length);
    } else if (memcmp(data, "DATA", 4) == 0) {
      for (size_t i = 0; i < length; ++i) archive->checksum += payload[i];
    } else {
      return;
    }
    data += kRecordHeaderSize + length;
    size -= kRecordHeaderSize + length;
  }
}

static volatile unsigned result;  // Keeps the optimiser from dropping the work.

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  uint32_t version = 0;
  if (size < kHeaderSize || memcmp(data, "CRBR", 4) != 0) return 0;
  memcpy(&version, data + 4, sizeof(version));
  if (version != kVersion) return 0;

  Archive archive = {0};
  ParseRecords(&archive, data + kHeaderSize, size - kHeaderSize);
  result = archive.checksum + (archive.name != NULL ? archive.name[0] : 0);
  free(archive.name);
  return 0;
}
