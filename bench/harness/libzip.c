// Opens the input as a ZIP archive, and reads every member to its end.

#include <stdint.h>
#include <stdlib.h>

#include "zip.h"

enum { kMaxMembers = 64, kMaxMemberBytes = 1 << 20 };

static void ReadMember(zip_t* archive, zip_uint64_t index) {
  zip_stat_t status;
  zip_stat_index(archive, index, 0, &status);
  zip_file_get_comment(archive, index, NULL, 0);
  zip_file_t* member = zip_fopen_index(archive, index, 0);
  if (member == NULL) return;
  char buffer[4096];
  for (zip_int64_t total = 0; total < kMaxMemberBytes;) {
    const zip_int64_t size = zip_fread(member, buffer, sizeof(buffer));
    if (size <= 0) break;
    total += size;
  }
  zip_fclose(member);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  zip_source_t* source = zip_source_buffer_create(data, size, 0, NULL);
  if (source == NULL) abort();
  zip_t* archive =
      zip_open_from_source(source, ZIP_RDONLY | ZIP_CHECKCONS, NULL);
  if (archive == NULL) {
    zip_source_free(source);
    return 0;
  }
  zip_get_archive_comment(archive, NULL, 0);
  const zip_int64_t count = zip_get_num_entries(archive, 0);
  for (zip_int64_t i = 0; i < count && i < kMaxMembers; ++i) {
    ReadMember(archive, i);
  }
  zip_discard(archive);
  return 0;
}
