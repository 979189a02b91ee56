#include "engine/program/loop/snapshot.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/base/files.h"

namespace cerebro::program {
namespace {

// Of a word of /proc/self/pagemap.
constexpr uint64_t kPresent = uint64_t{1} << 63;
constexpr uint64_t kSwapped = uint64_t{1} << 62;
constexpr uint64_t kOfFile = uint64_t{1} << 61;
constexpr uint64_t kExclusive = uint64_t{1} << 56;

// To copy less is cheaper than to ask the kernel.
constexpr size_t kLeastWatchedBytes = size_t{16} << 10;
// One input that fills a large array must not slow all later ones down. After
// so much, the pages that were zeros are given back to the kernel.
constexpr size_t kZeroedBytesPerDrop = size_t{64} << 20;

bool WasWritten(uint64_t page) {
  return (page & kSwapped) != 0 ||
         (page & (kPresent | kOfFile | kExclusive)) == (kPresent | kExclusive);
}

}  // namespace

Snapshot::Snapshot(const std::vector<Region>& regions)
    : page_size_(getpagesize()),
      page_map_(OpenOutOfTheWay("/proc/self/pagemap")) {
  for (const Region& region : regions) {
    char* const begin = reinterpret_cast<char*>(region.begin);
    const size_t size = region.end - region.begin;
    if (size < kLeastWatchedBytes) {
      hot_.push_back({begin, static_cast<uint32_t>(size), true, saved_.size()});
      saved_.append(begin, size);
      continue;
    }
    std::vector<Piece>& pieces = watched_.emplace_back();
    size_t offset = 0;
    for (const uint64_t page :
         ReadPages(begin, (region.end - 1) / page_size_ -
                              region.begin / page_size_ + 1)) {
      const size_t length = std::min(
          size - offset, page_size_ - (region.begin + offset) % page_size_);
      const bool is_zeros = region.starts_as_zeros && length == page_size_ &&
                            (page & (kPresent | kSwapped)) == 0;
      pieces.push_back({begin + offset, static_cast<uint32_t>(length), false,
                        is_zeros ? kZeros : saved_.size()});
      if (!is_zeros) saved_.append(begin + offset, length);
      offset += length;
    }
    madvise(pieces[1].at, (pieces.size() - 2) * page_size_, MADV_NOHUGEPAGE);
  }
}

Snapshot::~Snapshot() { close(page_map_); }

const std::vector<uint64_t>& Snapshot::ReadPages(const char* first,
                                                 size_t count) {
  pages_.assign(count, UINT64_MAX);
  syscall(SYS_pread64, page_map_, pages_.data(), count * sizeof(uint64_t),
          reinterpret_cast<uintptr_t>(first) / page_size_ * sizeof(uint64_t));
  return pages_;
}

// The first write to a page that is shared is a fault.
void Snapshot::FindHotPieces() {
  rusage usage = {};
  syscall(SYS_getrusage, RUSAGE_SELF, &usage);
  const long faults = usage.ru_minflt + usage.ru_majflt;
  if (std::exchange(faults_, faults) == faults) return;
  for (std::vector<Piece>& pieces : watched_) {
    const std::vector<uint64_t>& pages = ReadPages(pieces[0].at, pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (pieces[i].is_hot || !WasWritten(pages[i])) continue;
      pieces[i].is_hot = true;
      hot_.push_back(pieces[i]);
    }
  }
}

void Snapshot::DropZeroPages() {
  const auto is_zeros = [](const Piece& it) { return it.saved == kZeros; };
  for (std::vector<Piece>& pieces : watched_) {
    for (auto first = pieces.begin();
         (first = std::find_if(first, pieces.end(), is_zeros)) !=
         pieces.end();) {
      char* const at = first->at;
      size_t size = 0;
      for (; first != pieces.end() && is_zeros(*first);
           ++first, size += page_size_)
        first->is_hot = false;
      madvise(at, size, MADV_DONTNEED);
    }
  }
  std::erase_if(hot_, is_zeros);
  zeroed_bytes_ = 0;
}

void Snapshot::Restore() {
  FindHotPieces();
  if (zeroed_bytes_ > kZeroedBytesPerDrop && page_map_ >= 0) DropZeroPages();
  for (const Piece& piece : hot_) {
    if (piece.saved != kZeros) {
      std::memcpy(piece.at, &saved_[piece.saved], piece.size);
    } else {
      std::memset(piece.at, 0, piece.size);
      zeroed_bytes_ += piece.size;
    }
  }
}

}  // namespace cerebro::program
