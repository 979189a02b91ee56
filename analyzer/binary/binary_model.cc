#include "analyzer/binary/binary_model.h"

#include <dlfcn.h>

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "analyzer/binary/machine_code.h"
#include "analyzer/binary/symbol_table.h"

extern "C" {
void __sanitizer_cov_trace_pc_guard(uint32_t*);
void __sanitizer_cov_trace_pc();
void __cyg_profile_func_enter(void*, void*);
}

namespace cerebro {
namespace {

// Instrumented code takes about one byte for each unit of Halstead volume,
// and B is volume / 3000. Only the ratios between functions matter.
constexpr double kCodeBytesPerBug = 3000;
// Without any symbol, a function is taken to be this long for each counter.
constexpr uint32_t kGuessedBytesPerEdge = 24;

template <typename Function>
uintptr_t AddressOf(Function* function) {
  return reinterpret_cast<uintptr_t>(function);
}

using AddressesByName = absl::flat_hash_map<absl::string_view, uintptr_t>;

// Each may be a sanitizer's interceptor. The first call looks them up.
const AddressesByName& ScanfFunctions() {
  static const auto& functions = *[] {
    auto* found = new AddressesByName;
    for (const char* name :
         {"sscanf", "fscanf", "__isoc99_sscanf", "__isoc99_fscanf",
          "__isoc23_sscanf", "__isoc23_fscanf"}) {
      if (void* function = dlsym(RTLD_DEFAULT, name))
        (*found)[name] = AddressOf(function);
    }
    dlerror();  // It must not show in the target's own.
    return found;
  }();
  return functions;
}

// Follows calls through the PLT, bound or not. It does not ask the loader,
// whose lock may be with a thread that waits for the engine.
class CallResolver {
 public:
  CallResolver() {
    Add("__sanitizer_cov_trace_pc", AddressOf(__sanitizer_cov_trace_pc));
    Add("__sanitizer_cov_trace_pc_guard",
        AddressOf(__sanitizer_cov_trace_pc_guard));
    Add("__cyg_profile_func_enter", AddressOf(__cyg_profile_func_enter));
  }

  // The first of a name wins. The name must outlive the resolver.
  void Add(absl::string_view name, uintptr_t address) {
    known_.emplace(name, address);
  }

  uintptr_t Resolve(const hooks::LoadedObject& object, uintptr_t target) {
    const uintptr_t behind = FollowPlt(object, target);
    if (behind == target) return target;
    const auto [entry, is_new] = stubs_.try_emplace(target, behind);
    if (!is_new) return entry->second;
    if (const char* name = LazyPltName(object, target)) {
      const auto known = known_.find(name);
      entry->second = known != known_.end() ? known->second : 0;
    }
    return entry->second;
  }

 private:
  absl::flat_hash_map<uintptr_t, uintptr_t> stubs_;
  AddressesByName known_ = ScanfFunctions();
};

}  // namespace

void FindTracedPcs() {
  std::vector<hooks::LoadedObject> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* all) {
        static_cast<decltype(objects)*>(all)->push_back(
            {info->dlpi_addr, info->dlpi_name, info->dlpi_phdr,
             info->dlpi_phnum});
        return 0;
      },
      &objects);
  std::erase_if(objects, [](const hooks::LoadedObject& object) {
    for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
      const hooks::Module& module = hooks::GetModule(i);
      if (module.kind != hooks::TraceKind::kHashedPcs &&
          object.SegmentOf(module.address_in_object) != nullptr)
        return true;
    }
    return !object.is_executable() &&
           !Imports(object, "__sanitizer_cov_trace_pc");
  });
  std::vector<uintptr_t> pcs;
  CallResolver resolver;
  for (const hooks::LoadedObject& object : objects) {
    for (const ElfW(Phdr) & segment :
         absl::MakeSpan(object.headers, object.header_count)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      ForEachCall(object, object.Begin(segment), segment.p_memsz,
                  [&](uintptr_t end, uintptr_t target) {
                    if (resolver.Resolve(object, target) ==
                        AddressOf(__sanitizer_cov_trace_pc))
                      pcs.push_back(end - 1);
                  });
    }
  }
  hooks::ListTracedPcs(pcs.data(), pcs.size());
}

// Adds the functions of one executable or library to the model.
class BinaryModel::ObjectReader {
 public:
  ObjectReader(BinaryModel& model, const hooks::LoadedObject& object)
      : model_(model), object_(object), symbols_(object) {
    for (const SymbolTable::Symbol& symbol : symbols_.functions()) {
      if (NamesSanitizerReport(symbol.name))
        model_.sanitizer_reports_.insert(symbol.address);
    }
  }

  void ReadPcTable(const hooks::Module& module, EdgeId first_edge) {
    FunctionId function = kNoFunction;
    for (size_t i = 0; i < module.size; ++i) {
      const hooks::PcEntry& row = module.pc_table[i];
      // The linker leaves rows of discarded functions pointing nowhere.
      if (row.is_function_entry()) {
        function = object_.SegmentOf(row.pc) ? Add(row.pc) : kNoFunction;
      }
      if (function == kNoFunction) continue;
      model_.edge_functions_[first_edge + i] = function;
      ProgramFunction& added = model_.program_.functions[function];
      if (added.edge_count++ == 0) {
        model_.first_edges_of_functions_.resize(
            model_.program_.functions.size(), kNoEdge);
        model_.first_edges_of_functions_[function] = first_edge + i;
      }
      if (symbols_.Find(added.address) == nullptr) {
        added.code_size += kGuessedBytesPerEdge;
      }
    }
  }

  // Finds the functions that no PC table lists, by their calls to the hooks.
  void ReadCallbacks() {
    for (const SymbolTable::Symbol& symbol : symbols_.functions()) {
      if (ids_.contains(symbol.address) ||
          model_.FunctionAt(symbol.address) != kNoFunction) {
        continue;
      }
      uint32_t edges = 0;
      bool reports_entry = false;
      ForEachBranch(
          object_, symbol.address, symbol.size,
          [&](uintptr_t, uintptr_t target) {
            target = resolver_.Resolve(object_, target);
            edges += target == AddressOf(__sanitizer_cov_trace_pc_guard) ||
                     target == AddressOf(__sanitizer_cov_trace_pc);
            reports_entry |= target == AddressOf(__cyg_profile_func_enter);
          });
      if (edges > 0 || reports_entry) {
        const FunctionId function = Add(symbol.address);
        model_.program_.functions[function].edge_count = edges;
      }
    }
  }

 private:
  FunctionId Add(uintptr_t address) {
    std::vector<ProgramFunction>& functions = model_.program_.functions;
    const auto [entry, is_new] = ids_.try_emplace(address, functions.size());
    if (!is_new) return entry->second;
    ProgramFunction& function = functions.emplace_back();
    function.address = address;
    if (const SymbolTable::Symbol* symbol = symbols_.Find(address)) {
      function.code_size = symbol->address + symbol->size - address;
      function.linkage_name = std::string(symbol->name);
      function.file = std::string(symbol->file);
    }
    return entry->second;
  }

  BinaryModel& model_;
  const hooks::LoadedObject object_;
  const SymbolTable symbols_;
  CallResolver resolver_;
  absl::flat_hash_map<uintptr_t, FunctionId> ids_;
};

bool BinaryModel::AddNewModules() {
  const size_t first_module = first_edges_.size();
  if (first_module == hooks::ModuleCount()) return false;
  for (size_t i = first_module; i < hooks::ModuleCount(); ++i) {
    first_edges_.push_back(edge_count());
    edge_functions_.resize(edge_count() + hooks::GetModule(i).size,
                           kNoFunction);
  }
  const FunctionId first_function = program_.functions.size();
  ReadFunctions(first_module);
  for (FunctionId id = first_function; id < program_.functions.size(); ++id) {
    ProgramFunction& function = program_.functions[id];
    by_address_.emplace_back(function.address, id);
    // Clang leaves out the counters that follow from others, and what is left
    // ranks functions as their cyclomatic complexity does.
    function.cyclomatic = std::max<uint32_t>(1, function.edge_count);
    function.halstead_bugs = function.code_size / kCodeBytesPerBug;
  }
  std::sort(by_address_.begin(), by_address_.end());
  for (size_t i = first_module; i < first_edges_.size(); ++i) {
    if (hooks::GetModule(i).kind == hooks::TraceKind::kHashedPcs)
      FindFirstTracedEdges(i);
  }
  LinkCalls(first_module, first_function);
  return true;
}

void BinaryModel::ReadFunctions(size_t first_module) {
  std::vector<hooks::LoadedObject> objects(first_edges_.size());
  for (size_t i = first_module; i < objects.size(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (module.loaded) objects[i] = hooks::ObjectAt(module.address_in_object);
  }
  absl::flat_hash_set<const void*> done;
  for (const hooks::LoadedObject& object : objects) {
    if (!object.found() || !done.insert(object.headers).second) continue;
    ObjectReader reader(*this, object);
    bool has_callbacks = false;
    for (size_t i = first_module; i < objects.size(); ++i) {
      if (objects[i].headers != object.headers) continue;
      const hooks::Module& module = hooks::GetModule(i);
      if (module.pc_table != nullptr) {
        reader.ReadPcTable(module, first_edges_[i]);
      } else {
        has_callbacks = true;
      }
    }
    if (has_callbacks) reader.ReadCallbacks();
  }
}

// The calls that were listed at the start are numbered by their addresses.
void BinaryModel::FindFirstTracedEdges(size_t module) {
  first_edges_of_functions_.resize(program_.functions.size(), kNoEdge);
  for (EdgeId edge = first_edges_[module] + hooks::ListedPcCount();
       edge-- > first_edges_[module];) {
    if (const FunctionId id = FunctionAt(EdgePc(edge)); id != kNoFunction)
      first_edges_of_functions_[id] = edge;
  }
}

uintptr_t BinaryModel::EdgePc(EdgeId edge) const {
  if (edge >= edge_count()) return 0;
  const size_t module =
      std::upper_bound(first_edges_.begin(), first_edges_.end(), edge) -
      first_edges_.begin() - 1;
  return hooks::GetModule(module).EdgePc(edge - first_edges_[module]);
}

std::vector<EdgeId> BinaryModel::EdgesOf(FunctionId function) const {
  std::vector<EdgeId> edges;
  for (EdgeId edge = FirstEdgeOf(function);
       edge < edge_count() && edge_functions_[edge] == function; ++edge)
    edges.push_back(edge);
  return edges;
}

FunctionId BinaryModel::FunctionAt(uintptr_t pc) const {
  const auto after = std::upper_bound(by_address_.begin(), by_address_.end(),
                                      std::pair(pc, kNoFunction));
  if (after == by_address_.begin()) return kNoFunction;
  const auto [address, id] = *(after - 1);
  return pc - address < program_.functions[id].code_size ? id : kNoFunction;
}

FunctionId BinaryModel::FunctionStartingAt(uintptr_t address) const {
  const FunctionId id = FunctionAt(address);
  return id != kNoFunction && program_.functions[id].address == address
             ? id
             : kNoFunction;
}

// Each block is: its address, its successors, 0, its callees, 0.
void BinaryModel::ReadControlFlow(const hooks::Module& module,
                                  std::vector<bool>& linked) {
  const uintptr_t* const end = module.control_flow_end;
  for (const uintptr_t* at = module.control_flow; at < end; ++at) {
    const FunctionId caller = FunctionAt(*at++);
    at = std::find(at, end, 0);
    if (at == end) break;
    for (++at; at < end && *at != 0; ++at) {
      const FunctionId callee = FunctionStartingAt(*at);
      if (caller != kNoFunction && callee != kNoFunction) {
        program_.functions[caller].callees.push_back(callee);
      }
      if (caller != kNoFunction && scanf_functions_.contains(*at))
        program_.functions[caller].calls_scanf = true;
    }
    if (caller != kNoFunction) linked[caller] = has_control_flow_table_ = true;
  }
}

void BinaryModel::LinkCalls(size_t first_module, FunctionId first_function) {
  for (const auto& [name, address] : ScanfFunctions())
    scanf_functions_.insert(address);
  std::vector<bool> linked(program_.functions.size());
  for (size_t i = first_module; i < first_edges_.size(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (module.loaded) ReadControlFlow(module, linked);
  }
  CallResolver resolver;
  const hooks::LoadedObject executable = hooks::Executable();
  const bool has_libraries =
      std::any_of(program_.functions.begin(), program_.functions.end(),
                  [&](const auto& it) {
                    return executable.SegmentOf(it.address) == nullptr;
                  });
  for (FunctionId id = 0; has_libraries && id < linked.size(); ++id) {
    const ProgramFunction& function = program_.functions[id];
    if (function.file.empty())
      resolver.Add(function.linkage_name, function.address);
  }
  hooks::LoadedObject object;
  for (FunctionId id = first_function; id < linked.size(); ++id) {
    if (linked[id]) continue;
    ProgramFunction& caller = program_.functions[id];
    if (object.SegmentOf(caller.address) == nullptr) {
      object = hooks::StayingObjectAt(caller.address);
    }
    ForEachBranch(object, caller.address, caller.code_size,
                  [&](uintptr_t, uintptr_t target) {
                    target = resolver.Resolve(object, target);
                    caller.calls_scanf |= scanf_functions_.contains(target);
                    const FunctionId callee = FunctionStartingAt(target);
                    if (callee != kNoFunction) caller.callees.push_back(callee);
                  });
  }
}

}  // namespace cerebro
