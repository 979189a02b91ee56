#include "engine/report/finding_ledger.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

// A parser reaches one bug by countless paths. A new site is rarer, and
// likelier to be another bug.
constexpr size_t kMaxStacks = 8;
constexpr size_t kMaxVariants = 32;

bool IsBetter(const Variant& a, const Variant& b) {
  const auto rank = [](const Variant& one) {
    return std::pair(std::max(one.replay, Variant::kUnchecked),
                     one.input.size());
  };
  return rank(a) < rank(b);
}

bool Holds(const Finding& finding, const BugSignature& signature) {
  return std::any_of(finding.variants.begin(), finding.variants.end(),
                     [&](const Variant& variant) {
                       return variant.bug.signature.IsSameBug(signature);
                     });
}

void LogDetail(absl::string_view text) { Log("%34s%s\n", "", Printable(text)); }

void LogFiles(const Variant& variant, absl::string_view lead) {
  if (variant.replay == Variant::kBuiltUp)
    return LogDetail("no input: the memory built up over many runs");
  LogDetail(absl::StrCat(lead, !variant.path.empty() ? variant.path
                               : !variant.sequence_path.empty()
                                   ? variant.sequence_path
                                   : "not saved; see its Base64 line above"));
  if (variant.replay == Variant::kNotAgain)
    LogDetail("  which did not fail again");
  if (variant.replay == Variant::kAfterOthers)
    LogDetail(absl::StrCat("  which fails only after other inputs: ",
                           variant.sequence_path));
}

}  // namespace

Variant* Finding::VariantLike(const BugSignature& signature) {
  const auto like = std::find_if(
      variants.begin(), variants.end(), [&](const Variant& variant) {
        return variant.bug.signature.stack == signature.stack;
      });
  return like != variants.end() ? &*like : nullptr;
}

bool Finding::HasRoomFor(const BugSignature& signature) const {
  const bool has_site = std::any_of(
      variants.begin(), variants.end(), [&](const Variant& variant) {
        return variant.bug.signature.site == signature.site &&
               variant.bug.signature.words == signature.words;
      });
  return variants.size() < (has_site ? kMaxStacks : kMaxVariants);
}

std::optional<Variant> Finding::Put(Variant variant) {
  std::optional<Variant> old;
  if (Variant* like = VariantLike(variant.bug.signature)) {
    old = std::exchange(*like, std::move(variant));
  } else {
    variants.push_back(std::move(variant));
  }
  std::stable_sort(variants.begin(), variants.end(), IsBetter);
  return old;
}

Finding* FindingLedger::Find(const BugSignature& signature) {
  // A known leak must not hide another of the same input.
  const std::vector<absl::string_view> leaks = signature.Leaks();
  for (size_t i = 0; leaks.size() > 1 && i < leaks.size(); ++i) {
    BugSignature one = signature;
    one.cause = std::string(leaks[i]);
    if (Find(one) == nullptr) return nullptr;
  }
  for (Finding& finding : findings_) {
    if (finding.state != Finding::kFixed && Holds(finding, signature))
      return &finding;
  }
  return nullptr;
}

void FindingLedger::Adopt(Finding finding) {
  for (Finding& known : findings_) {
    if (known.state != finding.state || !Holds(known, finding.bug().signature))
      continue;
    known.is_new &= finding.is_new;
    known.count += finding.count;
    known.earlier_count += finding.earlier_count;
    for (Variant& variant : finding.variants) {
      const Variant* like = known.VariantLike(variant.bug.signature);
      if (like == nullptr || IsBetter(variant, *like))
        known.Put(std::move(variant));
    }
    return;
  }
  findings_.push_back(std::move(finding));
}

size_t FindingLedger::OpenCount() const {
  return std::count_if(findings_.begin(), findings_.end(), [](const auto& one) {
    return one.state != Finding::kFixed;
  });
}

uint64_t FindingLedger::NewFailures(absl::string_view artifact_kind) const {
  uint64_t count = 0;
  for (const Finding& finding : findings_) {
    if (finding.bug().artifact_kind != artifact_kind) continue;
    count += finding.count - finding.earlier_count;
  }
  return count;
}

bool FindingLedger::Uses(const std::string& path) const {
  for (const Finding& finding : findings_) {
    for (const Variant& variant : finding.variants) {
      if (variant.path == path || variant.sequence_path == path) return true;
    }
  }
  return false;
}

void FindingLedger::LogTable() const {
  Log("Findings: %d\n", OpenCount());
  if (OpenCount() == 0) return;
  Log("%4s  %-7s  %8s  %7s  %s\n", "", "kind", "count", "bytes",
      "bug and reproducer");
  std::vector<const Finding*> open;
  for (const Finding& finding : findings_) {
    if (finding.state != Finding::kFixed) open.push_back(&finding);
  }
  std::ranges::stable_sort(open, {}, [](const Finding* it) {
    return SeverityOf(it->bug().signature, it->bug().report);
  });
  size_t number = 0;
  for (const Finding* it : open) {
    const Finding& finding = *it;
    const BugSignature& signature = finding.bug().signature;
    const std::string title = signature.Title();
    Log("%3d.  %-7s  %8d  %7d  %s%s\n", ++number, finding.bug().artifact_kind,
        finding.count, finding.variants[0].input.size(), Printable(title),
        finding.is_new       ? " [new]"
        : finding.is_in_base ? " [in the base too]"
                             : "");
    for (const Variant& variant : finding.variants)
      LogFiles(variant, &variant == finding.variants.data() ? "" : "also ");
    if (!signature.block.allocation.empty())
      LogDetail("past a block from " + signature.block.allocation);
    const auto namesakes = std::count_if(
        findings_.begin(), findings_.end(), [&](const Finding& other) {
          return other.bug().signature.Title() == title;
        });
    if (namesakes > 1 && !signature.cause.empty())
      LogDetail("at " + signature.cause);
  }
}

}  // namespace cerebro
