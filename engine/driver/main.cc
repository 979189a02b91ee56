// A member of the archive by itself, so that a program with its own main() can
// call LLVMFuzzerRunDriver.

#include <cstddef>
#include <cstdint>

#include "engine/driver/start.h"

extern "C" {
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
int LLVMFuzzerRunDriver(int* argc, char*** argv,
                        int (*target)(const uint8_t*, size_t));

extern CEREBRO_HIDDEN cerebro::Constructor __init_array_end[];
}

namespace {

void Start(int argc, char** argv, char**);

// After the constructors of the sanitizers, of the instrumentation and of the
// engine, and before any of the user's.
__attribute__((section(".init_array.00100"), used)) cerebro::Constructor start =
    Start;

void Start(int argc, char** argv, char**) {
  cerebro_start(&argc, &argv, LLVMFuzzerTestOneInput, &start, __init_array_end);
}

}  // namespace

// cerebro-cc asks for it, so that a second main() fails the link.
extern "C" {
CEREBRO_HIDDEN char cerebro_main;
}

int main(int argc, char** argv) {
  return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput);
}
