// Loads EXIF data, formats each value, and writes the data out again.

#include <libexif/exif-data.h>
#include <stdint.h>
#include <stdlib.h>

static void FormatEntry(ExifEntry* entry, void* unused) {
  char text[512];
  exif_entry_get_value(entry, text, sizeof(text));
}

static void FormatEntries(ExifContent* content, void* unused) {
  exif_content_foreach_entry(content, FormatEntry, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ExifData* exif = exif_data_new_from_data(data, size);
  if (exif == NULL) return 0;
  exif_data_foreach_content(exif, FormatEntries, NULL);
  ExifMnoteData* note = exif_data_get_mnote_data(exif);
  for (unsigned i = 0; note != NULL && i < exif_mnote_data_count(note); ++i) {
    char text[512];
    exif_mnote_data_get_value(note, i, text, sizeof(text));
  }
  unsigned char* saved = NULL;
  unsigned saved_size = 0;
  exif_data_save_data(exif, &saved, &saved_size);
  free(saved);
  exif_data_unref(exif);
  return 0;
}
