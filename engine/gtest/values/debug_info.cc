#include "engine/gtest/values/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro::gtest {
namespace {

using Marked = std::map<uintptr_t, Members>;  // By the address of the marker.

bool Follow(Dwarf_Die& die, int name) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(&die, name, &attribute),
                           &die) != nullptr;
}

template <typename Visitor>
void ForEachChild(Dwarf_Die& parent, Visitor visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

Members Read(Dwarf_Die type) {
  // It may stand in a unit of its own.
  if (dwarf_hasattr(&type, DW_AT_signature) != 0) Follow(type, DW_AT_signature);
  Members members = {.is_scoped = dwarf_hasattr(&type, DW_AT_enum_class) != 0};
  ForEachChild(type, [&members](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    const char* name = dwarf_diename(&child);
    Dwarf_Attribute attribute;
    Dwarf_Word bits = 0;
    if (tag == DW_TAG_inheritance) {
      members.list.emplace_back();
    } else if (name != nullptr &&
               (tag == DW_TAG_member
                    ? dwarf_hasattr(&child, DW_AT_declaration) == 0
                    : tag == DW_TAG_enumerator &&
                          dwarf_formudata(
                              dwarf_attr(&child, DW_AT_const_value, &attribute),
                              &bits) == 0)) {
      members.list.push_back({name, bits});
    }
  });
  return members;
}

struct Search {
  uintptr_t base;
  Marked& marked;
};

int VisitFunction(Dwarf_Die* function, void* context) {
  const Search& search = *static_cast<Search*>(context);
  const char* name = dwarf_diename(function);
  Dwarf_Addr address = 0;
  if (name == nullptr || !absl::StartsWith(name, "Marker") ||
      dwarf_lowpc(function, &address) != 0)
    return DWARF_CB_OK;
  ForEachChild(*function, [&](Dwarf_Die type) {
    if (dwarf_tag(&type) == DW_TAG_formal_parameter &&
        Follow(type, DW_AT_type) && Follow(type, DW_AT_type) &&
        dwarf_peel_type(&type, &type) == 0)
      search.marked[search.base + address] = Read(type);
  });
  return DWARF_CB_OK;
}

// Reads all markers of the unit that has the one at `address`.
void ReadUnit(uintptr_t address, Marked& marked) {
  const hooks::LoadedObject object = hooks::ObjectAt(address);
  const int file = open(object.is_executable() ? "/proc/self/exe" : object.path,
                        O_RDONLY | O_CLOEXEC);
  Dwarf* const dwarf = dwarf_begin(file, DWARF_C_READ);
  const absl::Cleanup closer = [&] {
    dwarf_end(dwarf);
    close(file);
  };
  Search search = {object.base, marked};
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  Dwarf_Die split;
  uint8_t kind = 0;
  while (dwarf != nullptr && !marked.contains(address) &&
         dwarf_get_units(dwarf, unit, &unit, nullptr, &kind, &root, &split) ==
             0) {
    if (dwarf_haspc(&root, address - object.base) > 0) {
      dwarf_getfuncs(kind == DW_UT_skeleton ? &split : &root, VisitFunction,
                     &search, 0);
    }
  }
}

}  // namespace

Members MembersOf(const internal::Shape& shape) {
  static auto& marked = *new Marked;
  const auto address = reinterpret_cast<uintptr_t>(shape.marker);
  if (address == 0) return {};
  if (!marked.contains(address)) ReadUnit(address, marked);
  return marked[address];
}

}  // namespace cerebro::gtest
