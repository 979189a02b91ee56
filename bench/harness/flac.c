// Decodes the input as a native FLAC stream, with all its metadata.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "FLAC/stream_decoder.h"

enum { kMaxSamples = 1 << 18 };

typedef struct {
  const uint8_t* next;
  size_t left;
  size_t samples;
} Reader;

static FLAC__StreamDecoderReadStatus Read(const FLAC__StreamDecoder* decoder,
                                          FLAC__byte out[], size_t* size,
                                          void* context) {
  Reader* reader = context;
  if (*size > reader->left) *size = reader->left;
  if (*size == 0) return FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
  memcpy(out, reader->next, *size);
  reader->next += *size;
  reader->left -= *size;
  return FLAC__STREAM_DECODER_READ_STATUS_CONTINUE;
}

static FLAC__StreamDecoderWriteStatus Write(const FLAC__StreamDecoder* decoder,
                                            const FLAC__Frame* frame,
                                            const FLAC__int32* const samples[],
                                            void* context) {
  Reader* reader = context;
  reader->samples += (size_t)frame->header.blocksize * frame->header.channels;
  return reader->samples > kMaxSamples
             ? FLAC__STREAM_DECODER_WRITE_STATUS_ABORT
             : FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void IgnoreBlock(const FLAC__StreamDecoder* decoder,
                        const FLAC__StreamMetadata* block, void* context) {}

static void IgnoreError(const FLAC__StreamDecoder* decoder,
                        FLAC__StreamDecoderErrorStatus status, void* context) {}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FLAC__StreamDecoder* decoder = FLAC__stream_decoder_new();
  if (decoder == NULL) abort();
  FLAC__stream_decoder_set_md5_checking(decoder, true);
  FLAC__stream_decoder_set_metadata_respond_all(decoder);
  Reader reader = {data, size, 0};
  if (FLAC__stream_decoder_init_stream(
          decoder, Read, NULL, NULL, NULL, NULL, Write, IgnoreBlock,
          IgnoreError, &reader) == FLAC__STREAM_DECODER_INIT_STATUS_OK) {
    FLAC__stream_decoder_process_until_end_of_stream(decoder);
  }
  FLAC__stream_decoder_delete(decoder);
  return 0;
}
