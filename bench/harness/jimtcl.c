// Runs the input as Tcl, with the extensions that need no files or processes.

#include <stdlib.h>
#include <string.h>

#include "box/box.h"
#include "jim.h"

int Jim_arrayInit(Jim_Interp* interpreter);
int Jim_namespaceInit(Jim_Interp* interpreter);
int Jim_packInit(Jim_Interp* interpreter);
int Jim_regexpInit(Jim_Interp* interpreter);
int Jim_tclprefixInit(Jim_Interp* interpreter);

static void Run(const uint8_t* data, size_t size) {
  char* source = calloc(size + 1, 1);
  memcpy(source, data, size);

  Jim_Interp* interpreter = Jim_CreateInterp();
  Jim_RegisterCoreCommands(interpreter);
  Jim_arrayInit(interpreter);
  Jim_namespaceInit(interpreter);
  Jim_packInit(interpreter);
  Jim_regexpInit(interpreter);
  Jim_tclprefixInit(interpreter);
  Jim_Eval(interpreter, source);
  Jim_FreeInterp(interpreter);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Run, data, size);
  return 0;
}
