// Finds the constructors and destructors that run without being named.

#ifndef CEREBRO_ANALYZER_SOURCE_SPECIAL_MEMBERS_H_
#define CEREBRO_ANALYZER_SOURCE_SPECIAL_MEMBERS_H_

#include <clang-c/Index.h>

#include <vector>

namespace cerebro::source {

enum class SpecialMember { kDefaultConstructor, kCopy, kMove, kDestructor };

// Returns the classes of the bases and data members of `record`.
std::vector<CXCursor> SubobjectsOf(CXCursor record);

// Returns the written functions that run first when an object of `record` is
// made or destroyed: its own, or else those of what it contains.
std::vector<CXCursor> FindSpecialMembers(CXCursor record, SpecialMember kind);

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_SPECIAL_MEMBERS_H_
