// C++ that takes a failed allocation well or badly.

#include <new>
#include <string>
#include <vector>

#include "library.h"

static int* volatile kept;

CASE(Throws) {
  std::vector<std::string> words(
      3, std::string(text, size) + std::string(40, 'x'));
  result[0] = words[2].size() > 41;
  return 0;
}

CASE(DeletesTwice) {
  kept = new int;
  try {
    delete kept;
    kept = new int;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  }
  delete kept;
  return 0;
}

CASE(TrustsNoThrow) {
  kept = new (std::nothrow) int;
  *kept = 1;
  delete kept;
  return 0;
}

const Case kCases[] = {ROW(Throws), ROW(DeletesTwice), ROW(TrustsNoThrow), {}};
