#ifndef CEREBRO_ENGINE_BASE_STUB_MARK_H_
#define CEREBRO_ENGINE_BASE_STUB_MARK_H_

namespace cerebro {

// Is in the file of each program that cerebro-run can run. It changes with
// program/stub.h.
inline constexpr char kStubMark[] = "cerebro-program-stub-1";

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_STUB_MARK_H_
