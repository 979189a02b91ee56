// Decodes and formats x86 instructions. The first byte of the input picks the
// machine mode and the syntax; the rest is code.

#include <Zydis/Zydis.h>
#include <stddef.h>
#include <stdint.h>

enum { kMaxInstructions = 64, kModeCount = 4, kStyleCount = 3 };

static const struct {
  ZydisMachineMode machine;
  ZydisStackWidth stack;
} kModes[kModeCount] = {
    {ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64},
    {ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32},
    {ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16},
    {ZYDIS_MACHINE_MODE_REAL_16, ZYDIS_STACK_WIDTH_16},
};

static const ZydisFormatterStyle kStyles[kStyleCount] = {
    ZYDIS_FORMATTER_STYLE_INTEL,
    ZYDIS_FORMATTER_STYLE_ATT,
    ZYDIS_FORMATTER_STYLE_INTEL_MASM,
};

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const int mode = data[0] % kModeCount;
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, kModes[mode].machine, kModes[mode].stack);
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, kStyles[data[0] / kModeCount % kStyleCount]);

  size_t offset = 1;
  for (int i = 0; i < kMaxInstructions && offset < size; ++i) {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(
            &decoder, data + offset, size - offset, &instruction, operands))) {
      break;
    }
    char text[256];
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
                                    instruction.operand_count_visible, text,
                                    sizeof(text), offset, NULL);
    offset += instruction.length;
  }
  return 0;
}
