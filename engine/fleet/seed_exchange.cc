#include "engine/fleet/seed_exchange.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <utility>

#include "engine/base/files.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

constexpr size_t kMaxRecordSize = SeedExchange::kRingSize / 2;

// A record goes through the ring in pieces.
struct Piece {
  uint32_t size;  // Of what follows.
  bool is_first;
  bool is_last;
};
constexpr size_t kMaxPieceBytes = kMaxRecordSize / 2;

// Calls `visit` for each part of a record, in a fixed order.
template <typename Record, typename Visitor>
void ForEachPart(Record& record, Visitor visit) {
  visit(record.details, record.trace.size, record.trace.cost,
        record.trace.edges, record.trace.functions, record.path,
        record.unique_features, record.feature_functions,
        record.metadata.done_stages, record.metadata.hints,
        record.metadata.layout.lengths, record.metadata.layout.streams,
        record.checks);
}

template <typename T>
void Append(std::string& bytes, const T& part) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&part), sizeof(part));
  } else {
    Append(bytes, part.size());
    bytes.append(reinterpret_cast<const char*>(part.data()),
                 part.size() * sizeof(part[0]));
  }
}

template <typename T>
void Take(absl::string_view& bytes, T& part) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.remove_prefix(
        bytes.copy(reinterpret_cast<char*>(&part), sizeof(part)));
  } else {
    size_t size = 0;
    Take(bytes, size);
    part.resize(size);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(part.data()),
                                   size * sizeof(part[0])));
  }
}

std::string Encode(const SeedRecord& record) {
  std::string bytes;
  ForEachPart(record, [&](auto&... parts) { (Append(bytes, parts), ...); });
  const bool is_by_path =
      record.input.size() >= kMaxPieceBytes && !record.path.empty();
  Append(bytes, is_by_path ? std::string() : record.input);
  for (const Dictionary::Token& token : record.tokens) {
    Append(bytes, token.source);
    Append(bytes, token.bytes);
  }
  return bytes;
}

SeedRecord Decode(absl::string_view bytes) {
  SeedRecord record;
  ForEachPart(record, [&](auto&... parts) { (Take(bytes, parts), ...); });
  Take(bytes, record.input);
  if (record.input.empty() && !record.path.empty())
    record.input = ReadFileStart(record.path, record.trace.size).value_or("");
  while (!bytes.empty()) {
    Dictionary::Token& token = record.tokens.emplace_back();
    Take(bytes, token.source);
    Take(bytes, token.bytes);
  }
  return record;
}

}  // namespace

// Offsets only grow; a byte's place is its offset modulo the size.
struct SeedExchange::Ring {
  alignas(64) std::atomic<uint64_t> written;
  alignas(64) std::atomic<uint64_t> read_by_supervisor;
  char bytes[kRingSize];

  void Write(uint64_t offset, absl::string_view from) {
    const size_t at = offset % kRingSize;
    const size_t first = from.copy(bytes + at, kRingSize - at);
    from.copy(bytes, kRingSize, first);
  }

  // Returns false if the writer may have overwritten the bytes meanwhile.
  bool Read(uint64_t offset, size_t size, void* to) const {
    const size_t at = offset % kRingSize;
    const size_t first = std::min(size, kRingSize - at);
    std::memcpy(to, bytes + at, first);
    std::memcpy(static_cast<char*>(to) + first, bytes, size - first);
    std::atomic_thread_fence(std::memory_order_acquire);
    return written - offset <= kRingSize - kMaxRecordSize;
  }
};

absl::StatusOr<SeedExchange> SeedExchange::Create(size_t workers,
                                                  bool survives_exec) {
  CEREBRO_ASSIGN_OR_RETURN(
      memory, SharedMemory::Create(workers * sizeof(Ring), survives_exec));
  return SeedExchange(std::move(memory));
}

absl::StatusOr<SeedExchange> SeedExchange::Attach(int descriptor) {
  CEREBRO_ASSIGN_OR_RETURN(memory, SharedMemory::Attach(descriptor));
  return SeedExchange(std::move(memory));
}

SeedExchange::SeedExchange(SharedMemory memory) : memory_(std::move(memory)) {
  for (size_t i = 0; i < memory_.size() / sizeof(Ring); ++i) {
    read_.push_back(ring(i).written);
  }
  partial_.resize(read_.size());
}

size_t SeedExchange::used_bytes() const {
  size_t bytes = 0;
  for (size_t i = 0; i < read_.size(); ++i)
    bytes += std::min<size_t>(ring(i).written, kRingSize);
  return bytes;
}

SeedExchange::Ring& SeedExchange::ring(size_t worker) const {
  return static_cast<Ring*>(memory_.data())[worker];
}

void SeedExchange::Publish(size_t worker, const SeedRecord& record,
                           absl::FunctionRef<void()> wait) {
  const std::string bytes = Encode(record);
  Ring& own = ring(worker);
  for (size_t at = 0; at < bytes.size(); at += kMaxPieceBytes) {
    const absl::string_view part =
        absl::string_view(bytes).substr(at, kMaxPieceBytes);
    const Piece piece = {static_cast<uint32_t>(part.size()), at == 0,
                         at + part.size() == bytes.size()};
    const uint64_t end = own.written + sizeof(piece) + part.size();
    while (end - own.read_by_supervisor > kRingSize - kMaxRecordSize) wait();
    own.Write(own.written,
              {reinterpret_cast<const char*>(&piece), sizeof(piece)});
    own.Write(own.written + sizeof(piece), part);
    own.written = end;
  }
}

void SeedExchange::Drain(size_t worker,
                         absl::FunctionRef<void(SeedRecord&)> visit) {
  const Ring& source = ring(worker);
  uint64_t& offset = read_[worker];
  for (const uint64_t end = source.written; offset < end;) {
    Piece piece = {};
    std::string bytes;
    std::string& partial = partial_[worker];
    if (source.Read(offset, sizeof(piece), &piece)) bytes.resize(piece.size);
    if (!source.Read(offset + sizeof(piece), bytes.size(), bytes.data()) ||
        bytes.empty()) {
      offset = source.written;
      partial.clear();
      return;
    }
    offset += sizeof(piece) + piece.size;
    if (piece.is_first) {
      partial = std::move(bytes);
    } else if (!partial.empty()) {
      partial += bytes;
    }
    if (!piece.is_last || partial.empty()) continue;
    SeedRecord record = Decode(std::exchange(partial, {}));
    if (!record.input.empty() || record.details.describes != 0) visit(record);
  }
}

void SeedExchange::ReceiveAsWorker(size_t worker,
                                   absl::FunctionRef<void(SeedRecord&)> visit) {
  for (size_t i = 0; i < read_.size(); ++i) {
    if (i != worker) Drain(i, visit);
  }
}

void SeedExchange::ReceiveAsSupervisor(
    absl::FunctionRef<void(SeedRecord&)> visit) {
  for (size_t i = 0; i < read_.size(); ++i) {
    Drain(i, visit);
    ring(i).read_by_supervisor = read_[i];
  }
}

}  // namespace cerebro
