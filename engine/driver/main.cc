// A member of the archive by itself, so that a program with its own main() can
// call LLVMFuzzerRunDriver.

#include <cstddef>
#include <cstdint>

extern "C" {
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
int LLVMFuzzerRunDriver(int* argc, char*** argv,
                        int (*target)(const uint8_t*, size_t));
}

int main(int argc, char** argv) {
  return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput);
}
