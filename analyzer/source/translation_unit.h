#ifndef CEREBRO_ANALYZER_SOURCE_TRANSLATION_UNIT_H_
#define CEREBRO_ANALYZER_SOURCE_TRANSLATION_UNIT_H_

#include <clang-c/Index.h>

#include <memory>
#include <string>

#include "analyzer/source/parse_job.h"

namespace cerebro::source {

// A file as libclang parsed it.
class TranslationUnit {
 public:
  // Relative paths in `job` are taken from the current directory. Optional
  // flags that this Clang rejects are left out.
  explicit TranslationUnit(const ParseJob& job);

  // Null if nothing could be parsed.
  CXTranslationUnit get() const { return unit_.get(); }

  // Returns "file:line:column: message", or "" if there was no error.
  std::string FirstError() const;

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl,
                  decltype(&clang_disposeTranslationUnit)>
      unit_;
};

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_TRANSLATION_UNIT_H_
