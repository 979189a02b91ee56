#pragma once
#include <cstdlib>
#define TUNE(name, value) \
  const double name = getenv(#name) ? atof(getenv(#name)) : (value)
