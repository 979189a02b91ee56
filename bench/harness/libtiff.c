// Decodes the first image of a TIFF file to RGBA, up to 65,536 pixels.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "tiffio.h"

enum { kMaxPixels = 65536, kMaxAllocation = 1 << 22 };

typedef struct {
  const uint8_t* data;
  toff_t size;
  toff_t position;
} Input;

static tmsize_t Read(thandle_t handle, void* buffer, tmsize_t wanted) {
  Input* input = handle;
  if (input->position >= input->size) return 0;
  const tmsize_t left = (tmsize_t)(input->size - input->position);
  const tmsize_t count = wanted < left ? wanted : left;
  memcpy(buffer, input->data + input->position, count);
  input->position += count;
  return count;
}

static toff_t Seek(thandle_t handle, toff_t offset, int whence) {
  Input* input = handle;
  if (whence == SEEK_CUR) offset += input->position;
  if (whence == SEEK_END) offset += input->size;
  return input->position = offset;
}

static tmsize_t Write(thandle_t handle, void* from, tmsize_t size) { return 0; }
static int Close(thandle_t handle) { return 0; }
static toff_t Size(thandle_t handle) { return ((Input*)handle)->size; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static uint32_t pixels[kMaxPixels];
  TIFFSetErrorHandler(NULL);
  TIFFSetWarningHandler(NULL);
  Input input = {data, size, 0};
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, kMaxAllocation);
  TIFF* file = TIFFClientOpenExt("input", "rm", &input, Read, Write, Seek,
                                 Close, Size, NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  if (file == NULL) return 0;

  uint32_t width = 0;
  uint32_t height = 0;
  TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(file, TIFFTAG_IMAGELENGTH, &height);
  if ((uint64_t)width * height <= kMaxPixels) {
    TIFFReadRGBAImage(file, width, height, pixels, /*stop_on_error=*/1);
  }
  TIFFClose(file);
  return 0;
}
