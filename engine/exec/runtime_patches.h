#ifndef CEREBRO_ENGINE_EXEC_RUNTIME_PATCHES_H_
#define CEREBRO_ENGINE_EXEC_RUNTIME_PATCHES_H_

#include "absl/strings/string_view.h"

namespace cerebro {

// Makes the sanitizer runtime pass each piece of text that it prints, even an
// empty one, to `listener`. Returns false, and changes nothing, where that is
// not possible.
//
// The runtime has a weak, empty __sanitizer_on_print for this. Defining it
// here would break the link of every program that has its own, so the empty
// one is overwritten with a jump instead. Call it with no other thread running.
bool TapSanitizerOutput(void (*listener)(absl::string_view text));

// Whether the system lets this process change its code.
bool CanWriteCode();

// Makes libc's _exit(), which _Exit() and quick_exit() also end in, jump to
// `replacement`. Returns false, and changes nothing, where that is not
// possible. Defining _exit here would lose to a sanitizer's interceptor.
bool ReplaceRawExit(void (*replacement)(int code));

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_RUNTIME_PATCHES_H_
