// Decodes the input as a JPEG image of up to a million pixels.

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#include "jpeglib.h"

enum { kMaxPixels = 1000000 };

static jmp_buf on_error;

static void Leave(j_common_ptr decoder) { longjmp(on_error, 1); }
static void Ignore(j_common_ptr decoder, int level) {}

static void Decode(j_decompress_ptr decoder) {
  jpeg_read_header(decoder, TRUE);
  if ((uint64_t)decoder->image_width * decoder->image_height > kMaxPixels) {
    return;
  }
  jpeg_start_decompress(decoder);
  JSAMPARRAY row = decoder->mem->alloc_sarray(
      (j_common_ptr)decoder, JPOOL_IMAGE,
      decoder->output_width * decoder->output_components, 1);
  while (decoder->output_scanline < decoder->output_height) {
    jpeg_read_scanlines(decoder, row, 1);
  }
  jpeg_finish_decompress(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static struct jpeg_error_mgr errors;
  static struct jpeg_decompress_struct decoder;
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = Leave;
  errors.emit_message = Ignore;
  jpeg_create_decompress(&decoder);
  if (setjmp(on_error) == 0) {
    jpeg_mem_src(&decoder, data, size);
    Decode(&decoder);
  }
  jpeg_destroy_decompress(&decoder);
  return 0;
}
