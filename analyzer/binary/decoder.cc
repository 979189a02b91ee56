#include "analyzer/binary/decoder.h"

#include <cstdlib>
#include <cstring>

CEREBRO_LEAVE_OUT(ARM)
CEREBRO_LEAVE_OUT(BPF)
CEREBRO_LEAVE_OUT(EVM)
CEREBRO_LEAVE_OUT(M680X)
CEREBRO_LEAVE_OUT(M68K)
CEREBRO_LEAVE_OUT(MOS65XX)
CEREBRO_LEAVE_OUT(Mips)
CEREBRO_LEAVE_OUT(PPC)
CEREBRO_LEAVE_OUT(RISCV)
CEREBRO_LEAVE_OUT(SH)
CEREBRO_LEAVE_OUT(Sparc)
CEREBRO_LEAVE_OUT(SystemZ)
CEREBRO_LEAVE_OUT(TMS320C64x)
CEREBRO_LEAVE_OUT(TRICORE)
CEREBRO_LEAVE_OUT(WASM)
CEREBRO_LEAVE_OUT(XCore)

namespace cerebro {

Decoder::Decoder(cs_arch architecture, cs_mode mode) {
  // malloc() is the target's. Only cs_disasm() would call realloc().
  cs_opt_mem memory = {
      [](size_t size) { return operator new(size); },
      [](size_t count, size_t size) {
        return std::memset(operator new(count* size), 0, count * size);
      },
      [](void*, size_t) -> void* { abort(); },
      [](void* block) { operator delete(block); },
      // Instructions are not shown, and their text would take half the time.
      [](char* text, size_t, const char*, va_list) -> int {
        return *text = 0;
      }};
  cs_option(0, CS_OPT_MEM, reinterpret_cast<size_t>(&memory));
  if (cs_open(architecture, mode, &handle) != CS_ERR_OK) abort();
  cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  decoded = cs_malloc(handle);
}

}  // namespace cerebro
