#ifndef CEREBRO_REPORTER_VERDICTS_H_
#define CEREBRO_REPORTER_VERDICTS_H_

#include <string>
#include <vector>

#include "reporter/summary.h"

namespace cerebro::reporter {

// Gives each line the best verdict that any run has for it. Also sets the
// summary's root: that of the diff, or else the git checkout or the folder in
// which the newest run was started.
void MergeVerdicts(const std::vector<const Run*>& newest_first,
                   Summary& summary);

// Gives each line the better of its verdict and the one in `more`.
void AddVerdicts(std::vector<VerdictRecord> more, Summary& summary);

// Neighbouring lines of one file with the same kind of verdict.
struct VerdictRun {
  const VerdictRecord* first;
  const VerdictRecord* last;

  std::string Label() const;  // "a.c:10-12".
  std::string Sentence() const;
};
std::vector<VerdictRun> RunsOfVerdicts(
    const std::vector<VerdictRecord>& verdicts);

// "Changed lines: 2 ran, 1 blocked, ...". There must be a verdict.
std::string VerdictTotals(const std::vector<VerdictRecord>& verdicts);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_VERDICTS_H_
