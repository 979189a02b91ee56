// What the macros of a harness for AFL++ stand for. Outside of cerebro-run its
// loop has one round, and the input is stdin.

#include <unistd.h>

#include "engine/program/stub.h"

namespace {

unsigned char buffer[1 << 20];  // As large as AFL++'s.
unsigned length;
bool has_read;
bool has_begun;
bool is_buffer_used;

}  // namespace

extern "C" {

unsigned __cerebro_afl_length() {
  if (has_read) return length;
  has_read = true;
  length = 0;
  for (ssize_t size = 0; (size = read(STDIN_FILENO, buffer + length,
                                      sizeof(buffer) - length)) > 0;)
    length += size;
  return length;
}

int __cerebro_afl_loop(unsigned rounds) {
  if (cerebro_stub.await_input != nullptr) {
    cerebro_stub.await_input(rounds);
    has_begun = has_read = false;
  }
  // A harness may look at the buffer before it asks for the length.
  if (is_buffer_used) __cerebro_afl_length();
  has_begun = !has_begun;
  return has_begun ? 1 : 0;
}

unsigned char* __cerebro_afl_buffer() {
  is_buffer_used = true;
  if (has_begun) __cerebro_afl_length();
  return buffer;
}

}  // extern "C"
