#include "engine/gtest/values/debug_info.h"

#include <fcntl.h>
#include <unistd.h>

#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "analyzer/binary/elf_file.h"
#include "analyzer/lines/libdw.h"
#include "engine/base/log.h"
#include "sancov-hooks/loaded_object.h"

namespace cerebro::gtest {
namespace {

using Marked = std::map<uintptr_t, Members>;  // By the address of the marker.

bool Follow(Dwarf_Die& die, int name) {
  Dwarf_Attribute attribute;
  return libdw.formref_die(libdw.attr_integrate(&die, name, &attribute),
                           &die) != nullptr;
}

template <typename Visitor>
void ForEachChild(Dwarf_Die& parent, Visitor visit) {
  Dwarf_Die child;
  if (libdw.child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (libdw.siblingof(&child, &child) == 0);
}

Members Read(Dwarf_Die type) {
  // It may stand in a unit of its own.
  if (libdw.hasattr(&type, DW_AT_signature) != 0) Follow(type, DW_AT_signature);
  Members members = {.is_scoped = libdw.hasattr(&type, DW_AT_enum_class) != 0};
  ForEachChild(type, [&members](Dwarf_Die& child) {
    const int tag = libdw.tag(&child);
    const char* name = libdw.diename(&child);
    Dwarf_Attribute attribute;
    Dwarf_Word bits = 0;
    if (tag == DW_TAG_inheritance) {
      members.list.emplace_back();
    } else if (name != nullptr &&
               (tag == DW_TAG_member
                    ? libdw.hasattr(&child, DW_AT_declaration) == 0
                    : tag == DW_TAG_enumerator &&
                          libdw.formudata(
                              libdw.attr(&child, DW_AT_const_value, &attribute),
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
  const char* name = libdw.diename(function);
  Dwarf_Addr address = 0;
  if (name == nullptr || !absl::StartsWith(name, "Marker") ||
      libdw.lowpc(function, &address) != 0)
    return DWARF_CB_OK;
  ForEachChild(*function, [&](Dwarf_Die type) {
    if (libdw.tag(&type) == DW_TAG_formal_parameter &&
        Follow(type, DW_AT_type) && Follow(type, DW_AT_type) &&
        libdw.peel_type(&type, &type) == 0)
      search.marked[search.base + address] = Read(type);
  });
  return DWARF_CB_OK;
}

// Reads all markers of the unit that has the one at `address`.
void ReadUnit(uintptr_t address, Marked& marked) {
  const hooks::LoadedObject object = hooks::ObjectAt(address);
  const int file = open(FileOf(object), O_RDONLY | O_CLOEXEC);
  Dwarf* const dwarf = libdw.begin(file, DWARF_C_READ);
  const absl::Cleanup closer = [&] {
    libdw.end(dwarf);
    close(file);
  };
  Search search = {object.base, marked};
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root;
  Dwarf_Die split;
  uint8_t kind = 0;
  while (dwarf != nullptr && !marked.contains(address) &&
         libdw.get_units(dwarf, unit, &unit, nullptr, &kind, &root, &split) ==
             0) {
    if (libdw.haspc(&root, address - object.base) > 0) {
      libdw.getfuncs(kind == DW_UT_skeleton ? &split : &root, VisitFunction,
                     &search, 0);
    }
  }
}

}  // namespace

Members MembersOf(const internal::Shape& shape) {
  static auto& marked = *new Marked;
  const auto address = reinterpret_cast<uintptr_t>(shape.marker);
  if (address == 0) return {};
  if (!LoadLibdw()) {
    if (marked.empty())
      Log("WARNING: fields have no names, and far enumerators are unknown: "
          "%s\n",
          kNoLibdw);
    return marked[address];
  }
  if (!marked.contains(address)) ReadUnit(address, marked);
  return marked[address];
}

}  // namespace cerebro::gtest
