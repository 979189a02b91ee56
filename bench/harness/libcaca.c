// Imports a canvas in libcaca's own format, or else as ANSI art and as UTF-8.

#include <caca.h>

#include "box/box.h"

static ssize_t ImportAs(const char* format, const uint8_t* data, size_t size) {
  caca_canvas_t* canvas = caca_create_canvas(0, 0);
  const ssize_t used =
      caca_import_canvas_from_memory(canvas, data, size, format);
  caca_free_canvas(canvas);
  return used;
}

// The library's own detection reads past most texts of odd length, which would
// end every other run.
static void Import(const uint8_t* data, size_t size) {
  if (ImportAs("caca", data, size) > 0) return;
  ImportAs("ansi", data, size);
  ImportAs("utf8", data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  BoxRun(Import, data, size);
  return 0;
}
