// The first object that cerebro-cc links into a program that is no fuzzer.

#include "engine/program/stub.h"

namespace {

char data = 1;
char bss;
__attribute__((tls_model("initial-exec"))) __thread char thread_data = 1;
__attribute__((tls_model("initial-exec"))) __thread char thread_bss;
__attribute__((section(".fini_array"), used))
cerebro::program::Destructor destructor = [] {};

}  // namespace

void cerebro_find_borders(cerebro::program::Borders* borders) {
  *borders = {reinterpret_cast<void*>(cerebro_find_borders),
              &data,
              &bss,
              &thread_data,
              &thread_bss,
              &destructor};
}
