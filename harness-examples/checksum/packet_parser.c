// A parser behind a checksum. The engine cannot repair one that must come to
// zero, so cerebro-report names ParsePacket as the first blocker. Compile with
// -DSKIP_CHECKSUM to see the usual remedy.
//
// A packet is "PK", fields of (type, length, bytes), and a checksum.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Keeps the functions apart at any optimisation level.
#define NOINLINE __attribute__((noinline))

static volatile uint32_t result;

// A packet is sound if this comes to zero over all of it.
NOINLINE static uint64_t Checksum(const uint8_t* data, size_t size) {
  uint64_t sum = 0x6A09E667F3BCC908;
  for (size_t i = 0; i < size; ++i) {
    sum ^= data[i];
    if (size - i > sizeof(sum)) sum = sum * 0x9E3779B97F4A7C15 + (sum >> 29);
    sum = sum >> 8 | sum << 56;
  }
  // Only zero gives zero, and a near miss does not look like one.
  for (int i = 0; i < 2; ++i) sum = (sum ^ sum >> 32) * 0x9E3779B97F4A7C15;
  return sum;
}

NOINLINE static bool ParseNumber(const uint8_t* bytes, size_t size) {
  uint32_t number = 0;
  for (size_t i = 0; i < size; ++i) {
    if (bytes[i] < '0' || bytes[i] > '9' || number > 100000) return false;
    number = number * 10 + (bytes[i] - '0');
  }
  result = number;
  return size > 0;
}

NOINLINE static bool ParseName(const uint8_t* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    if (bytes[i] == '.') {
      if (i == 0 || bytes[i - 1] == '.') return false;
      ++result;
    } else if (bytes[i] < 'a' || bytes[i] > 'z') {
      return false;
    }
  }
  return true;
}

NOINLINE static bool ParsePacket(const uint8_t* bytes, size_t size) {
  while (size >= 2) {
    const size_t length = bytes[1];
    if (length > size - 2) return false;
    if (bytes[0] == '#') {
      if (!ParseNumber(bytes + 2, length)) return false;
    } else if (bytes[0] == '@') {
      if (!ParseName(bytes + 2, length)) return false;
    } else if (bytes[0] != '(' || !ParsePacket(bytes + 2, length)) {
      return false;
    }
    bytes += 2 + length;
    size -= 2 + length;
  }
  return size == 0;
}

// A second, smaller blocker: only a packet of over a megabyte gets here.
NOINLINE static void RejectJumboPacket(size_t size) { result = size; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 2 + sizeof(uint64_t) || data[0] != 'P' || data[1] != 'K') return 0;
  if (size > 1 << 20) {
    RejectJumboPacket(size);
    return 0;
  }
  const bool is_sound = Checksum(data, size) == 0;
#ifdef SKIP_CHECKSUM
  result = is_sound;
#else
  if (!is_sound) return 0;
#endif
  result = ParsePacket(data + 2, size - 2 - sizeof(uint64_t));
  return 0;
}
