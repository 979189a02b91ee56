#include "engine/detect/taps.h"

#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>

#include "analyzer/binary/image.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/observed.h"
#include "engine/heap/divert.h"
#include "sancov-hooks/malloc_limit.h"
#include "sancov-hooks/modules.h"

// The target's C++ runtime; see exec/throw_site.cc.
extern "C" __attribute__((weak)) void cerebro_target__ZSt17__throw_bad_allocv();

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

using cerebro::Tamperer;
using cerebro::TappedCall;
using cerebro::seam::real;

const cerebro::Channel* channel;
Tamperer* tamperer;
void* tapped_thread;  // Null while the tamperer is at work.
volatile bool is_allocating;

bool IsTapped() { return __builtin_thread_pointer() == tapped_thread; }

template <typename Work>
void AsEngine(Work work) {
  if (channel->ending != cerebro::Ending::kNone) return;
  const int error = errno;
  void* const thread = std::exchange(tapped_thread, nullptr);
  cerebro::EnterEngineCode();
  work(*tamperer);
  cerebro::LeaveEngineCode();
  tapped_thread = thread;
  errno = error;
}

[[gnu::noinline]] Tamperer::Fate Ask(TappedCall::Kind kind, const char* name,
                                     void* caller, void* old_block = nullptr) {
  const TappedCall call = {
      kind, name, reinterpret_cast<uintptr_t>(caller), old_block,
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0))};
  Tamperer::Fate fate = Tamperer::kWorks;
  AsEngine([&](Tamperer& it) { fate = it.OnCall(call); });
  if (fate == Tamperer::kFails)
    errno = kind == TappedCall::kAllocation ? ENOMEM : EIO;
  return fate;
}

[[gnu::always_inline]] inline bool Fails(const char* name, size_t size,
                                         void* old_block = nullptr) {
  return IsTapped() && size > 0 &&
         Ask(TappedCall::kAllocation, name, __builtin_return_address(0),
             old_block) != Tamperer::kWorks;
}

bool ShowsBlocks() { return IsTapped() && tamperer->sees_blocks; }

// Without a sanitizer, realloc() keeps the spare bytes at a block's end too.
[[gnu::noinline]] void* Show(void* block, size_t size, size_t written) {
  is_allocating = false;
  if (block == nullptr) return nullptr;
  AsEngine([&](Tamperer& it) {
    it.OnBlock(
        {static_cast<char*>(block), size, written,
         cerebro::SanitizerOwnsHeap() ? size : malloc_usable_size(block)});
  });
  return block;
}

template <auto kOurs, typename... Arguments>
[[gnu::always_inline]] inline void* Pass(size_t size, size_t written,
                                         Arguments... arguments) {
  if (!ShowsBlocks()) return real<kOurs>(arguments...);
  is_allocating = true;
  return Show(real<kOurs>(arguments...), size, written);
}

void* TappedMalloc(size_t size) noexcept {
  return Fails("malloc", size) ? nullptr : Pass<TappedMalloc>(size, 0, size);
}

void* TappedCalloc(size_t count, size_t size) noexcept {
  return Fails("calloc", count * size)
             ? nullptr
             : Pass<TappedCalloc>(count * size, SIZE_MAX, count, size);
}

void* TappedRealloc(void* old, size_t size) noexcept {
  if (Fails("realloc", size, old)) return nullptr;
  return Pass<TappedRealloc>(
      size, ShowsBlocks() && old != nullptr ? malloc_usable_size(old) : 0, old,
      size);
}

void* TappedAlignedAlloc(size_t alignment, size_t size) noexcept {
  return Fails("aligned_alloc", size)
             ? nullptr
             : Pass<TappedAlignedAlloc>(size, 0, alignment, size);
}

int TappedPosixMemalign(void** block, size_t alignment, size_t size) noexcept {
  if (Fails("posix_memalign", size)) return ENOMEM;
  if (!ShowsBlocks()) return real<TappedPosixMemalign>(block, alignment, size);
  const int error = real<TappedPosixMemalign>(block, alignment, size);
  if (error == 0) Show(*block, size, 0);
  return error;
}

template <typename... Limit>
char* TappedStrdup(const char* text, Limit... limit) {
  return Fails(sizeof...(limit) > 0 ? "strndup" : "strdup", 1)
             ? nullptr
             : real<TappedStrdup<Limit...>>(text, limit...);
}

template <bool kIsArray, typename... NoThrow>
void* TappedNew(size_t size, NoThrow... tag) {
  constexpr bool kThrows = sizeof...(tag) == 0;
  if ((!kThrows || cerebro_target__ZSt17__throw_bad_allocv != nullptr) &&
      Fails("operator new", size)) {
    if (kThrows) cerebro_target__ZSt17__throw_bad_allocv();
    return nullptr;
  }
  return Pass<TappedNew<kIsArray, NoThrow...>>(size, 0, size, tag...);
}

[[gnu::noinline]] void ShowResult(const void* bytes, size_t size) {
  AsEngine([&](Tamperer& it) {
    it.OnResult({static_cast<const char*>(bytes), size});
  });
}

[[gnu::always_inline]] inline Tamperer::Fate AskOfTransfer(
    TappedCall::Kind kind, const char* name, const void* bytes, size_t size) {
  if (!IsTapped() || size == 0) return Tamperer::kWorks;
  if (kind == TappedCall::kWrite) ShowResult(bytes, size);
  return Ask(kind, name, __builtin_return_address(0));
}

// `kAlias` gives each name of a function a tap of its own.
template <TappedCall::Kind kKind, int kAlias, typename... Rest>
ssize_t TappedDescriptor(int descriptor, void* bytes, size_t size,
                         Rest... rest) {
  const Tamperer::Fate fate = AskOfTransfer(
      kKind, kKind == TappedCall::kRead ? "read" : "write", bytes, size);
  if (fate == Tamperer::kFails) return -1;
  return real<TappedDescriptor<kKind, kAlias, Rest...>>(
      descriptor, bytes, fate == Tamperer::kWorks ? size : (size + 1) / 2,
      rest...);
}

// A stream gives a short count only with an error or at its end.
[[gnu::always_inline]] inline size_t CountFor(TappedCall::Kind kind,
                                              void* bytes, size_t size,
                                              size_t count, FILE* stream) {
  const Tamperer::Fate fate =
      AskOfTransfer(kind, kind == TappedCall::kRead ? "fread" : "fwrite", bytes,
                    size * count);
  if (fate == Tamperer::kWorks) return count;
  errno = EIO;
  stream->_flags |= _IO_ERR_SEEN;
  return fate == Tamperer::kFails ? 0 : count / 2;
}

template <TappedCall::Kind kKind>
size_t TappedStream(void* bytes, size_t size, size_t count, FILE* stream) {
  return real<TappedStream<kKind>>(
      bytes, size, CountFor(kKind, bytes, size, count, stream), stream);
}

// What _FORTIFY_SOURCE makes of fread().
size_t TappedCheckedFread(void* bytes, size_t room, size_t size, size_t count,
                          FILE* stream) {
  return real<TappedCheckedFread>(
      bytes, room, size,
      CountFor(TappedCall::kRead, bytes, size, count, stream), stream);
}

// The ends of a frame are red zones, in which ASan keeps its notes.
template <size_t kSizeClass>
char* TappedFrame(size_t size) {
  constexpr size_t kFront = 32;
  constexpr size_t kBack = 8;
  if (!IsTapped()) return real<TappedFrame<kSizeClass>>(size);
  char* const frame = real<TappedFrame<kSizeClass>>(size);
  if (frame != nullptr) {
    AsEngine([&](Tamperer& it) {
      it.OnFrame(frame + kFront, size - kFront - kBack);
    });
  }
  return frame;
}

}  // namespace
}  // namespace fuzzer

CEREBRO_HOOK void CerebroObserve(const void* data, size_t size) {
  cerebro::observed::Add(data, size);
  if (fuzzer::IsTapped()) fuzzer::ShowResult(data, size);
}

namespace cerebro {
namespace {

using namespace fuzzer;  // NOLINT(google-build-using-namespace)

// A sanitizer that is linked in has its own version of a function, which is
// patched. One in a shared library is left for the imports of the target.
template <auto kOurs>
bool Tap(const std::string& name, const char* prefix = "__interceptor_") {
  const std::string own_name = prefix + name;
  const uintptr_t own = seam::Find(own_name.c_str());
  if (own != 0 && hooks::ObjectAt(own).is_executable())
    return real<kOurs> != nullptr || seam::Divert<kOurs>(own_name.c_str());
  void* const next = dlsym(RTLD_NEXT, name.c_str());
  if (next == nullptr) return false;
  real<kOurs> = reinterpret_cast<decltype(kOurs)>(next);
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (module.loaded)
      RebindImport(hooks::ObjectAt(module.address_in_object), name.c_str(),
                   reinterpret_cast<uintptr_t>(next),
                   reinterpret_cast<uintptr_t>(kOurs));
  }
  return true;
}

// `next` is where the engine's own function of that name leads, if it is in
// use.
template <auto kOurs>
void TapAllocator(const char* name, decltype(kOurs)& next) {
  if (SanitizerOwnsHeap()) {
    Tap<kOurs>(name);
  } else if (next != nullptr && next != kOurs) {
    real<kOurs> = std::exchange(next, kOurs);
  }
}

// Without a sanitizer these call malloc.
void TapOperators() {
  Tap<TappedNew<false>>("_Znwm", "");
  Tap<TappedNew<true>>("_Znam", "");
  Tap<TappedNew<false, void*>>("_ZnwmRKSt9nothrow_t", "");
  Tap<TappedNew<true, void*>>("_ZnamRKSt9nothrow_t", "");
}

void TapTransfers() {
  constexpr auto kRead = TappedCall::kRead;
  constexpr auto kWrite = TappedCall::kWrite;
  Tap<TappedDescriptor<kRead, 0>>("read");
  Tap<TappedDescriptor<kRead, 0, size_t>>("__read_chk");
  Tap<TappedDescriptor<kRead, 0, off_t>>("pread");
  Tap<TappedDescriptor<kRead, 1, off_t>>("pread64");
  Tap<TappedDescriptor<kWrite, 0>>("write");
  Tap<TappedDescriptor<kWrite, 0, off_t>>("pwrite");
  Tap<TappedDescriptor<kWrite, 1, off_t>>("pwrite64");
  Tap<TappedStream<kRead>>("fread");
  Tap<TappedCheckedFread>("__fread_chk");
  Tap<TappedStream<kWrite>>("fwrite");
}

template <size_t... kSizeClasses>
bool TapFramesOf(std::index_sequence<kSizeClasses...>) {
  return (Tap<TappedFrame<kSizeClasses>>(
              "__asan_stack_malloc_" + std::to_string(kSizeClasses), "") &&
          ...);
}

}  // namespace

bool InstallTaps(const Channel& shared) {
  channel = &shared;
  hooks::Allocator& next = hooks::cerebro_allocator;
  TapAllocator<TappedMalloc>("malloc", next.malloc);
  TapAllocator<TappedCalloc>("calloc", next.calloc);
  TapAllocator<TappedRealloc>("realloc", next.realloc);
  TapAllocator<TappedAlignedAlloc>("aligned_alloc", next.aligned_alloc);
  TapAllocator<TappedPosixMemalign>("posix_memalign", next.posix_memalign);
  Tap<TappedStrdup<>>("strdup");
  Tap<TappedStrdup<size_t>>("strndup");
  if (SanitizerOwnsHeap()) TapOperators();
  TapTransfers();
  dlerror();  // Or the target would see it.
  return real<TappedMalloc> != nullptr;
}

bool TapFrames() {
  constexpr size_t kSizeClasses = 11;
  static const bool is_tapped =
      __asan_get_shadow_mapping != nullptr &&
      TapFramesOf(std::make_index_sequence<kSizeClasses>());
  return is_tapped;
}

void SetTamperer(Tamperer* chosen) {
  tapped_thread = chosen != nullptr ? __builtin_thread_pointer() : nullptr;
  tamperer = chosen;
  is_allocating = false;
}

bool IsAllocating() { return is_allocating; }

}  // namespace cerebro
