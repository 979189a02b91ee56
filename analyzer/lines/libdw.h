#ifndef CEREBRO_ANALYZER_LINES_LIBDW_H_
#define CEREBRO_ANALYZER_LINES_LIBDW_H_

#include <dwarf.h>
#include <elfutils/libdw.h>

namespace cerebro {

// Each is called "dwarf_" and this in the library.
#define CEREBRO_FOR_EACH_LIBDW_FUNCTION(X) \
  X(attr)                                  \
  X(attr_integrate)                        \
  X(begin)                                 \
  X(child)                                 \
  X(diename)                               \
  X(dieoffset)                             \
  X(end)                                   \
  X(filesrc)                               \
  X(formref_die)                           \
  X(formstring)                            \
  X(formudata)                             \
  X(get_units)                             \
  X(getfuncs)                              \
  X(getsrcfiles)                           \
  X(getsrclines)                           \
  X(hasattr)                               \
  X(haspc)                                 \
  X(line_file)                             \
  X(lineaddr)                              \
  X(lineendsequence)                       \
  X(lineno)                                \
  X(lowpc)                                 \
  X(offdie)                                \
  X(onesrcline)                            \
  X(peel_type)                             \
  X(ranges)                                \
  X(siblingof)                             \
  X(tag)

// The system's libdw, which reads debug information. It is under the LGPL, so
// it is loaded when it is needed, and is no part of a fuzzer.
struct Libdw {
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared.
#define CEREBRO_DECLARE(name) decltype(&dwarf_##name) name;
  CEREBRO_FOR_EACH_LIBDW_FUNCTION(CEREBRO_DECLARE)
#undef CEREBRO_DECLARE
};

// Returns whether `libdw` can be used.
bool LoadLibdw();
extern Libdw libdw;

inline constexpr char kNoLibdw[] =
    "debug information is read with elfutils' libdw.so.1, which cannot be "
    "loaded; install it (on Debian, the package libdw1), and link without "
    "-static";

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_LIBDW_H_
