#ifndef CEREBRO_ENGINE_BASE_PROGRAMS_H_
#define CEREBRO_ENGINE_BASE_PROGRAMS_H_

#include <string>

namespace cerebro {

// Returns the path of the program that a shell would run, or nothing.
std::string FindProgram(const std::string& name);

// For one of Cerebro's tools: the path of a library that comes with it.
std::string InstalledLibrary(const std::string& name);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_PROGRAMS_H_
