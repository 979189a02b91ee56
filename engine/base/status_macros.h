#ifndef CEREBRO_ENGINE_BASE_STATUS_MACROS_H_
#define CEREBRO_ENGINE_BASE_STATUS_MACROS_H_

#include "absl/status/status.h"

#define CEREBRO_RETURN_IF_ERROR(expression)                   \
  do {                                                        \
    if (absl::Status status_ = (expression); !status_.ok()) { \
      return status_;                                         \
    }                                                         \
  } while (false)

// Declares `name` with the value of an absl::StatusOr, or returns its error.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define CEREBRO_ASSIGN_OR_RETURN(name, expression)            \
  auto name##_or_error = (expression);                        \
  if (!name##_or_error.ok()) return name##_or_error.status(); \
  auto& name = *name##_or_error
// NOLINTEND(bugprone-macro-parentheses)

#endif  // CEREBRO_ENGINE_BASE_STATUS_MACROS_H_
