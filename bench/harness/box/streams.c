// Reading and writing cost steps, which ends most loops that would never end.

#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <sys/types.h>

#include "box.h"

// A single character costs one step.
enum { kCallSteps = 8 };

extern FILE *__wrap_stdin, *__wrap_stdout;
void* __wrap_realloc(void* start, size_t size);

int __wrap_fgetc(FILE* stream) {
  BoxSpend(1);
  return getc_unlocked(stream);
}

int __wrap_getc(FILE* stream) { return __wrap_fgetc(stream); }
int __wrap_getc_unlocked(FILE* stream) { return __wrap_fgetc(stream); }
int __wrap_getchar(void) { return __wrap_fgetc(__wrap_stdin); }

char* __wrap_fgets(char* line, int size, FILE* stream) {
  BoxSpend(kCallSteps);
  return fgets(line, size, stream);
}

size_t __wrap_fread(void* items, size_t size, size_t count, FILE* stream) {
  BoxSpend(kCallSteps);
  return fread(items, size, count, stream);
}

// The C library's would allocate the line outside the box.
ssize_t __wrap_getline(char** line, size_t* capacity, FILE* stream) {
  size_t length = 0;
  if (*line == NULL) *capacity = 0;
  for (int byte; (byte = __wrap_fgetc(stream)) != EOF;) {
    if (length + 2 > *capacity) {
      *capacity = 2 * (length + 2);
      *line = __wrap_realloc(*line, *capacity);
    }
    (*line)[length++] = (char)byte;
    (*line)[length] = '\0';
    if (byte == '\n') break;
  }
  return length > 0 ? (ssize_t)length : -1;
}

int __wrap_fseeko(FILE* stream, off_t offset, int whence) {
  BoxSpend(kCallSteps);
  return fseeko(stream, offset, whence);
}

int __wrap_fseek(FILE* stream, long offset, int whence) {
  return __wrap_fseeko(stream, offset, whence);
}

int __wrap_fputc(int byte, FILE* stream) {
  BoxSpend(1);
  return putc_unlocked(byte, stream);
}

int __wrap_putc(int byte, FILE* stream) { return __wrap_fputc(byte, stream); }
int __wrap_putchar(int byte) { return __wrap_fputc(byte, __wrap_stdout); }

int __wrap_fputs(const char* text, FILE* stream) {
  BoxSpend(kCallSteps);
  return fputs(text, stream);
}

int __wrap_puts(const char* text) { return __wrap_fputs(text, __wrap_stdout); }

size_t __wrap_fwrite(const void* items, size_t size, size_t count,
                     FILE* stream) {
  BoxSpend(kCallSteps);
  return fwrite(items, size, count, stream);
}

int __wrap_vfprintf(FILE* stream, const char* format, va_list arguments) {
  BoxSpend(kCallSteps);
  return vfprintf(stream, format, arguments);
}

int __wrap_fprintf(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = __wrap_vfprintf(stream, format, arguments);
  va_end(arguments);
  return length;
}

int __wrap_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = __wrap_vfprintf(__wrap_stdout, format, arguments);
  va_end(arguments);
  return length;
}
