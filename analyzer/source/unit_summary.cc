#include "analyzer/source/unit_summary.h"

#include <nlohmann/json.hpp>

namespace cerebro::source {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reference, key, fallback, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calls, direct, indirect, dispatched)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnitFunction, key, usr, name, parameters,
                                   linkage_names, file, line, offset, is_local,
                                   is_inline, is_template, has_instance,
                                   cyclomatic, halstead_bugs, calls, candidates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(UnitSummary, error, functions, targets,
                                   aliases)

void Merge(const Calls& from, Calls& into) {
  into.direct.insert(from.direct.begin(), from.direct.end());
  into.indirect.insert(from.indirect.begin(), from.indirect.end());
  into.dispatched.insert(from.dispatched.begin(), from.dispatched.end());
}

// MessagePack, unlike JSON text, carries paths that are not UTF-8.
std::string EncodeSummary(const UnitSummary& summary) {
  std::string bytes;
  nlohmann::json::to_msgpack(summary, bytes);
  return bytes;
}

UnitSummary DecodeSummary(absl::string_view bytes) {
  const nlohmann::json value = nlohmann::json::from_msgpack(
      bytes.begin(), bytes.end(), /*strict=*/true, /*allow_exceptions=*/false);
  UnitSummary summary;
  if (value.is_object()) {
    value.get_to(summary);
  } else {
    summary.error = "its worker process gave no result";
  }
  return summary;
}

}  // namespace cerebro::source
