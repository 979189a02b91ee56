#include "engine/exec/user_call.h"

#if defined(__x86_64__)

// An undefined return address stops the unwinders that read tables, and a null
// frame pointer those that follow the chain. The stack is aligned generously
// so that its measured depth is the same in every process.
asm(R"(
  .pushsection .text.CallUserCode, "ax", @progbits
  .p2align 4
  .globl _ZN6fuzzer12CallUserCodeEmmm
  .type _ZN6fuzzer12CallUserCodeEmmm, @function
_ZN6fuzzer12CallUserCodeEmmm:
  .cfi_startproc
  .cfi_undefined rip
  push %rbp
  push %rbx
  mov %rsp, %rbx
  and $-128, %rsp
  xor %ebp, %ebp
  call *%rdx
  mov %rbx, %rsp
  pop %rbx
  pop %rbp
  ret
  .cfi_endproc
  .size _ZN6fuzzer12CallUserCodeEmmm, . - _ZN6fuzzer12CallUserCodeEmmm
  .popsection
)");

#else

int fuzzer::CallUserCode(uintptr_t first, uintptr_t second,
                         uintptr_t function) {
  return reinterpret_cast<int (*)(uintptr_t, uintptr_t)>(function)(first,
                                                                   second);
}

#endif
