// Linked into libcerebro_engine.a only, where every name here is made local.
//
// A distribution's static libraries are compiled for executables and for its
// own glibc. These definitions replace the parts of them that would keep the
// archive out of a shared library, or off an older system.
//
// This file must not include <stdio.h>.

#include <cstddef>

#include "engine/base/arena.h"

namespace {

// The head of libdw's block of memory. In one with nothing left, libdw asks for
// each allocation.
struct DwarfBlock {
  size_t size;
  size_t remaining;
  DwarfBlock* previous;
};

DwarfBlock full_block;
DwarfBlock block_for_returns;

}  // namespace

extern "C" {

// From glibc 2.32 on, this lets libstdc++ save an atomic instruction.
char __libc_single_threaded = 0;

// An executable has its own copy of this variable, which Abseil relies on.
extern char _IO_2_1_stderr_[];
void* stderr = _IO_2_1_stderr_;

// elfutils has these in thread-local variables. The engine reads no error code.
void __libelf_seterrno(int) {}
int elf_errno() { return 0; }
const char* elf_errmsg(int) { return ""; }
void __libdw_seterrno(int) {}
int dwarf_errno() { return 0; }
const char* dwarf_errmsg(int) { return ""; }

// Likewise its allocator. A process reads each file's DWARF a few times at
// most, so the memory is not given back.
DwarfBlock* __libdw_alloc_tail(void*) { return &full_block; }
DwarfBlock* __libdw_thread_tail(void*) { return &block_for_returns; }
void* __libdw_allocate(void*, size_t size, size_t) {
  return cerebro::arena::Allocate(size);
}
void __libdw_oom() { __builtin_trap(); }

}  // extern "C"
