// Linked into libcerebro_engine.a only, where every name here is made local.
//
// A distribution's static libraries are compiled for executables and for its
// own glibc. These definitions replace the parts of them that would keep the
// archive out of a shared library, or off an older system.
//
// This file must not include <stdio.h>.

extern "C" {

// From glibc 2.32 on, this lets libstdc++ save an atomic instruction.
char __libc_single_threaded = 0;

// An executable has its own copy of this variable, which Abseil relies on.
extern char _IO_2_1_stderr_[];
void* stderr = _IO_2_1_stderr_;

}  // extern "C"
