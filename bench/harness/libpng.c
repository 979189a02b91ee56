// Decodes the input as a PNG image. Checksums are off without CHECKS_SUMS.

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "png.h"

enum { kMaxPixels = 1000000, kMaxBlockBytes = 1 << 20 };

typedef struct {
  const uint8_t* next;
  size_t left;
  png_bytep row;  // Owned here so that it is freed after an error.
} Reader;

static void Read(png_structp png, png_bytep out, size_t size) {
  Reader* reader = png_get_io_ptr(png);
  if (size > reader->left) png_error(png, "truncated");
  memcpy(out, reader->next, size);
  reader->next += size;
  reader->left -= size;
}

static void Fail(png_structp png, png_const_charp message) {
  png_longjmp(png, 1);
}

static void Ignore(png_structp png, png_const_charp message) {}

// libpng allocates and clears as much as a chunk claims to hold.
static png_voidp Allocate(png_structp png, png_alloc_size_t size) {
  return size > kMaxBlockBytes ? NULL : malloc(size);
}

static void Release(png_structp png, png_voidp block) { free(block); }

static void Decode(png_structp png, png_infop info, Reader* reader) {
  if (setjmp(png_jmpbuf(png))) return;
  png_set_read_fn(png, reader, Read);
#ifdef CHECKS_SUMS
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
#else
  png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
  png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif

  png_read_info(png, info);
  const uint64_t height = png_get_image_height(png, info);
  if (height * png_get_image_width(png, info) > kMaxPixels) return;

  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_scale_16(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  reader->row = png_calloc(png, png_get_rowbytes(png, info));
  for (uint64_t i = 0; i < passes * height; ++i) {
    png_read_row(png, reader->row, NULL);
  }
  png_read_end(png, info);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, NULL, Fail,
                                             Ignore, NULL, Allocate, Release);
  png_infop info = png_create_info_struct(png);
  if (info == NULL) abort();

  Reader reader = {data, size, NULL};
  Decode(png, info, &reader);

  png_free(png, reader.row);
  png_destroy_read_struct(&png, &info, NULL);
  return 0;
}
