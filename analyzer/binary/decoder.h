#ifndef CEREBRO_ANALYZER_BINARY_DECODER_H_
#define CEREBRO_ANALYZER_BINARY_DECODER_H_

#include <capstone/capstone.h>

#include "analyzer/binary/disassembler.h"

// What the processors' decoders share.

// Keeps the linker from taking another of Capstone's processors. Together they
// are five megabytes that every fuzzer would carry.
#define CEREBRO_LEAVE_OUT(processor)                               \
  extern "C" __attribute__((weak)) int processor##_global_init() { \
    return CS_ERR_ARCH;                                            \
  }                                                                \
  extern "C" __attribute__((weak)) int processor##_option() {      \
    return CS_ERR_ARCH;                                            \
  }

namespace cerebro {

// Capstone, with the details of each instruction and none of its text.
struct Decoder {
  Decoder(cs_arch architecture, cs_mode mode);

  csh handle = 0;
  cs_insn* decoded = nullptr;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_DECODER_H_
