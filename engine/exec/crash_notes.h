#ifndef CEREBRO_ENGINE_EXEC_CRASH_NOTES_H_
#define CEREBRO_ENGINE_EXEC_CRASH_NOTES_H_

#include <atomic>
#include <cstdint>

#include "engine/process/channel.h"

namespace fuzzer {

// What a failing worker leaves in its channel, so that its supervisor can tell
// which bug it is. See crash_handlers.h for the namespace.

// Notes `fingerprint`, and returns whether the report can be left out.
bool IsKnownCrash(cerebro::Channel& channel, uint64_t fingerprint);

// Sets Channel::overflow for the report that ASan is writing, if any. Returns a
// fingerprint of the suspected block, or 0.
uint64_t NoteOverflow(cerebro::Channel& channel);

// Sets Channel::own_stack, and Channel::site_pc if a signal has led here.
void NoteOwnStack(cerebro::Channel& channel);
// Sets Channel::origin_stack: for a target that has chosen to fail, and for one
// that has passed -rss_limit_mb.
void NoteLastThrow(cerebro::Channel& channel);
void NoteHeaviestAllocation(cerebro::Channel& channel);

// Sets Channel::testimony, if a trial has had a hand in the run.
void NoteTestimony(cerebro::Channel& channel);

// Keeps the input for which TSan is writing a report.
void NoteRace(cerebro::Channel& channel);
// That channel, once this has happened; else null.
extern std::atomic<cerebro::Channel*> raced_channel;

void NoteReportPath(cerebro::Channel& channel);

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_CRASH_NOTES_H_
