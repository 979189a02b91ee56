// The target's files: "input", and output that goes nowhere.

#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "box.h"
#include "parts.h"

enum { kMaxFiles = 64, kBufferSize = 4096 };

struct File {
  FILE* stream;
  off64_t size, position;
  int is_input;
  char buffer[kBufferSize];
};

FILE *__wrap_stdin, *__wrap_stdout, *__wrap_stderr;

// Indexed by descriptor. A file stays open until the run ends.
static struct File files[kMaxFiles];
static int file_count;
static const uint8_t* input;
static size_t input_size;

static ssize_t Read(void* cookie, char* bytes, size_t size) {
  struct File* file = cookie;
  if (!file->is_input || file->position >= file->size) return 0;
  const size_t left = file->size - file->position;
  if (size > left) size = left;
  memcpy(bytes, input + file->position, size);
  file->position += size;
  return size;
}

static ssize_t Write(void* cookie, const char* bytes, size_t size) {
  struct File* file = cookie;
  file->position += size;
  if (file->position > file->size) file->size = file->position;
  return size;
}

// Unlike fmemopen's, it goes past the end, as in a real file.
static int Seek(void* cookie, off64_t* offset, int whence) {
  struct File* file = cookie;
  const off64_t origin = whence == SEEK_END   ? file->size
                         : whence == SEEK_CUR ? file->position
                                              : 0;
  if (__builtin_add_overflow(origin, *offset, offset) || *offset < 0) {
    errno = EINVAL;
    return -1;
  }
  file->position = *offset;
  return 0;
}

FILE* __wrap_fopen(const char* name, const char* mode) {
  const int is_input = mode[0] == 'r';
  // strlen lets ASan check the name; strcmp would show "input" to the engine.
  const int exists = strlen(name) == 5 && name[0] == 'i' && name[1] == 'n' &&
                     name[2] == 'p' && name[3] == 'u' && name[4] == 't';
  if ((is_input && !exists) || file_count == kMaxFiles) {
    errno = file_count == kMaxFiles ? EMFILE : ENOENT;
    return NULL;
  }
  struct File* file = &files[file_count++];
  file->is_input = is_input;
  file->size = is_input ? input_size : 0;
  file->position = 0;
  file->stream = fopencookie(file, is_input ? "r" : "w+",
                             (cookie_io_functions_t){Read, Write, Seek, NULL});
  if (file->stream == NULL) abort();
  setvbuf(file->stream, file->buffer, _IOFBF, kBufferSize);
  return file->stream;
}

FILE* __wrap_tmpfile(void) { return __wrap_fopen("", "w"); }
int __wrap_fclose(FILE* stream) { return 0; }
int __wrap_close(int descriptor) { return 0; }
int __wrap_setvbuf(FILE* stream, char* buffer, int mode, size_t size) {
  return 0;
}

// fflush(NULL) would reach the engine's streams.
int __wrap_fflush(FILE* stream) { return 0; }

int __wrap_fileno(FILE* stream) {
  for (int i = 0; i < file_count; ++i) {
    if (files[i].stream == stream) return i;
  }
  return -1;
}

ssize_t __wrap_read(int descriptor, void* bytes, size_t size) {
  BoxSpend(1);
  if (descriptor >= 0 && descriptor < file_count) {
    return Read(&files[descriptor], bytes, size);
  }
  errno = EBADF;
  return -1;
}

void BoxOpenStreams(const uint8_t* data, size_t size) {
  input = data;
  input_size = size;
  __wrap_stdin = __wrap_fopen("input", "r");
  __wrap_stdout = __wrap_tmpfile();
  __wrap_stderr = __wrap_tmpfile();
}

void BoxCloseStreams(void) {
  while (file_count > 0) fclose(files[--file_count].stream);
}
