// More puzzles, as in puzzles.c: formats that must stay valid, operands that no
// hook shows as they are in the input, and bugs in code that is covered.

#include <zlib.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <string>
#include <string_view>
#include <unordered_set>

#define OPAQUE __attribute__((noinline, no_sanitize("coverage")))
#define TRACED __attribute__((noinline))
#define UNOPTIMIZED __attribute__((noinline, optnone))

namespace {

using Input = std::string_view;

volatile int sink;

template <typename T>
T Read(Input in, size_t at = 0) {
  T value = {};
  if (at + sizeof(value) <= in.size()) memcpy(&value, &in[at], sizeof(value));
  return value;
}

// What the containers hold: a few steps, each of which shows as an edge.
UNOPTIMIZED bool Secret(Input in) {
  if (in.size() < 10) return false;
  if (Read<uint16_t>(in) != 0xA55A) return false;
  if (memcmp(in.data() + 2, "\x01key", 4) != 0) return false;
  return Read<uint32_t>(in, 6) == 0x7E57AB1E;
}

// Needs its part to grow, and shows it only in hit counts.
UNOPTIMIZED bool Grown(Input in) {
  size_t at = 0;
  while (Read<uint32_t>(in, at) == 0x2C6D7469) at += 4;  // "itm,"
  return at >= 32;
}

OPAQUE uint32_t Hash(Input in) {
  uint32_t hash = 5381;
  for (const signed char c : in) hash = (hash * 33 + c) ^ hash >> 7;
  return hash;
}

// The sum is in front, and the part may hold another.
UNOPTIMIZED bool Summed(Input in, int depth) {
  if (in.size() < 4 || Read<uint32_t>(in) != Hash(in.substr(4))) return false;
  sink = 1;
  return depth == 0 ? Secret(in.substr(4)) : Summed(in.substr(4), depth - 1);
}
bool NestedSums(Input in) { return Summed(in, 1); }

UNOPTIMIZED bool Digest(Input in) {
  if (in.size() < 16) return false;
  uint32_t digest[4] = {Hash(in.substr(16))};
  for (int i = 1; i < 4; ++i) digest[i] = digest[i - 1] * 2654435761U + 1;
  return memcmp(in.data(), digest, sizeof(digest)) == 0 &&
         Secret(in.substr(16));
}

// Ends in four hexadecimal digits.
UNOPTIMIZED bool TextSum(Input in) {
  if (in.size() < 4) return false;
  const Input body = in.substr(0, in.size() - 4);
  const std::string digits(in.substr(body.size()));
  return strtoul(digits.c_str(), nullptr, 16) == (Hash(body) & 0xFFFF) &&
         Secret(body);
}

// Each level is a tag, a length, the part, and a closing mark.
UNOPTIMIZED bool Tagged(Input in, int depth) {
  if (depth == 0) return Grown(in);
  if (in.size() < 3 || in[0] != depth) return false;
  const size_t size = static_cast<uint8_t>(in[1]);
  if (size + 3 > in.size() || in[2 + size] != '\xEE' - depth) return false;
  return Tagged(in.substr(2, size), depth - 1);
}
bool NestedLengths(Input in) { return Tagged(in, 3); }

UNOPTIMIZED bool Netstrings(Input in, int depth) {
  if (depth == 0) return Grown(in);
  size_t size = 0;
  size_t at = 0;
  while (at < in.size() && at < 4 && in[at] >= '0' && in[at] <= '9')
    size = 10 * size + in[at++] - '0';
  if (at + size + 2 > in.size() || in[at] != ':' ||
      in[at + size + 1] != ';' + depth)
    return false;
  return Netstrings(in.substr(at + 1, size), depth - 1);
}
bool DecimalLengths(Input in) { return Netstrings(in, 3); }

// The header says where three members end. The last two are fixed.
UNOPTIMIZED bool Offsets(Input in) {
  const size_t ends[] = {Read<uint16_t>(in), Read<uint16_t>(in, 2),
                         Read<uint16_t>(in, 4)};
  if (ends[0] < 6 || ends[0] > ends[1] || ends[1] > ends[2] ||
      ends[2] > in.size())
    return false;
  if (Hash(in.substr(ends[0], ends[1] - ends[0])) != Hash("second"))
    return false;
  if (Hash(in.substr(ends[1], ends[2] - ends[1])) != Hash("third"))
    return false;
  return Grown(in.substr(6, ends[0] - 6));
}

// Needs one seed's record between another's two. Nothing shows which are there.
OPAQUE bool IsFullSet(unsigned kinds) { return kinds == 0132; }
OPAQUE unsigned KindOf(Input body) {
  return body.size() > 70 && Hash(body) == Hash(std::string(
                                               70 + 9 * (body[0] & 7), body[0]))
             ? body[0] % 8
             : 0;
}
UNOPTIMIZED bool Records(Input in) {
  unsigned kinds = 0;
  while (in.size() >= 2) {
    const size_t size = Read<uint16_t>(in);
    if (size + 4 > in.size() || in[size + 2] != static_cast<char>(in[2] + 64) ||
        in[size + 3] != static_cast<char>(in[2] + 80))
      return false;
    kinds = 8 * kinds + KindOf(in.substr(2, size));
    in.remove_prefix(size + 4);
  }
  return IsFullSet(kinds);
}

OPAQUE bool Inflate(Input in, int window, std::string& out) {
  out.resize(256);
  z_stream stream = {};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(in.data()));
  stream.avail_in = in.size();
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  inflateInit2(&stream, window);
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
  out.resize(stream.total_out);
  inflateEnd(&stream);
  return is_whole;
}

UNOPTIMIZED bool Gzip(Input in) {
  std::string plain;
  return Inflate(in, 16 + MAX_WBITS, plain) && Secret(plain);
}

// A length, raw deflate, and a sum of that. The text has a sum of its own.
UNOPTIMIZED bool AllThree(Input in) {
  const size_t size = Read<uint16_t>(in);
  if (size + 6 > in.size()) return false;
  const Input packed = in.substr(2, size);
  if (Read<uint32_t>(in, 2 + size) != Hash(packed)) return false;
  std::string plain;
  return Inflate(packed, -MAX_WBITS, plain) && Summed(plain, 0);
}

UNOPTIMIZED bool TwoStreams(Input in) {
  std::string outer;
  std::string inner;
  return Inflate(in, MAX_WBITS, outer) && Inflate(outer, MAX_WBITS, inner) &&
         Secret(inner);
}

// As in IP: with its second word, the packet sums up to all ones.
OPAQUE uint16_t Complement(Input in) {
  uint32_t sum = 0;
  for (size_t at = 0; at < in.size(); at += 2) sum += Read<uint16_t>(in, at);
  return UINT16_MAX - sum % UINT16_MAX;
}
UNOPTIMIZED bool ConstantSum(Input in) {
  return in.size() >= 4 && Complement(in) == UINT16_MAX && Secret(in.substr(4));
}

// Takes a value of DER off the front, if its length is in the shortest form.
OPAQUE bool TakeDer(Input& in, Input& body) {
  size_t size = Read<uint8_t>(in, 1);
  const size_t width = size > 0x80 ? size - 0x80 : 0;
  if (size == 0x80 || width > 2) return false;
  if (width > 0)
    size = __builtin_bswap16(Read<uint16_t>(in, 2)) >> (16 - 8 * width);
  if (size < 128 * width || 2 + width + size > in.size()) return false;
  body = in.substr(2 + width, size);
  in.remove_prefix(2 + width + size);
  return true;
}
OPAQUE bool IsLong(Input in) { return in.size() > 400; }
UNOPTIMIZED bool WideningLengths(Input in) {
  Input outer;
  Input inner;
  return TakeDer(in, outer) && in == "\xEE" && TakeDer(outer, inner) &&
         outer == "\xED" && IsLong(inner);
}

OPAQUE uint64_t ReadVarint(Input in) {
  uint64_t value = 0;
  for (size_t at = 0; at < in.size() && at < 9; ++at) {
    value |= static_cast<uint64_t>(in[at] & 0x7F) << 7 * at;
    if ((in[at] & 0x80) == 0) break;
  }
  return value;
}
UNOPTIMIZED bool Varint(Input in) { return ReadVarint(in) == 0x5EED0FF1CE; }

// Only the lexer shows, as with a parser that tables drive. Its keywords are in
// one string.
OPAQUE int IndexIn(const char* words, Input word) {
  for (int index = 1; *words != '\0'; ++index) {
    size_t size = 0;
    for (; words[size] != '\0'; ++size) continue;
    if (Hash({words, size}) == Hash(word)) return index;
    words += size + 1;
  }
  return 0;
}
UNOPTIMIZED int NextToken(Input& in) {
  while (!in.empty() && in[0] == ' ') in.remove_prefix(1);
  size_t size = 0;
  while (size < in.size() && in[size] >= 'a' && in[size] <= 'z') ++size;
  const Input token = in.substr(0, size > 0 ? size : 1);
  in.remove_prefix(token.size());
  if (size == 0) return token.empty() ? 0 : token[0];
  const char* volatile const words =
      "grant\0revoke\0upon\0table\0view\0role\0with\0option\0until\0"
      "never\0always\0cascade\0";
  const int keyword = IndexIn(words, token);
  if (keyword == 0) return 'a';
  return 1000 + keyword;
}
OPAQUE bool Grammar(Input in) {
  const int sentence[] = {1001, 'a',  1003, 1004, '(',  'a',  ')',
                          1007, 1002, 1008, 1009, 1010, 1012, ';'};
  for (const int token : sentence) {
    if (NextToken(in) != token) return false;
  }
  return true;
}

OPAQUE uint32_t Biased(uint32_t value) { return value + 0x13572468; }
TRACED bool Shifted(Input in) {
  return Biased(Read<uint32_t>(in, 3)) == 0xB16B00B5;
}

OPAQUE std::string Unmask(Input in) {
  std::string out(in);
  for (size_t i = 0; i < out.size(); ++i) out[i] ^= 0x35 + 29 * i;
  return out;
}
TRACED bool Keystream(Input in) { return Secret(Unmask(in)); }

const wchar_t kWideWord[] = {L'p', 1, L'a', 2, L's', 3, L's', 0};
TRACED bool Widened(Input in) {
  return wcscmp(std::wstring(in.begin(), in.end()).c_str(), kWideWord) == 0;
}

TRACED bool ScanFormat(Input in) {
  int minor = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  return sscanf(std::string(in).c_str(), "<<%*d|%d>>", &minor) == 1 &&
         minor == 4711;
}

// Only a constructor names these. A smaller set would be searched in order.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const std::unordered_set<std::string> kKeywords = {"perpendicular-to-the-axis",
                                                   "k0",
                                                   "k1",
                                                   "k2",
                                                   "k3",
                                                   "k4",
                                                   "k5",
                                                   "k6",
                                                   "k7",
                                                   "k8",
                                                   "k9",
                                                   "k10",
                                                   "k11",
                                                   "k12",
                                                   "k13",
                                                   "k14",
                                                   "k15",
                                                   "k16",
                                                   "k17",
                                                   "k18",
                                                   "k19",
                                                   "k20",
                                                   "k21",
                                                   "k22",
                                                   "k23"};
OPAQUE bool Keyword(Input in) {
  return in.size() > 3 && kKeywords.count(std::string(in)) > 0;
}

// It takes a call of each built-in, and none has an edge of its own.
struct BuiltIns {
  constexpr BuiltIns() {
    for (int i = 0; i < 512; ++i) {
      names[i][0] = 'w';
      for (int digit = 0; digit < 3; ++digit)
        names[i][3 - digit] = static_cast<char>('a' + (i >> 3 * digit) % 8);
    }
  }
  char names[512][8] = {};
};
constexpr BuiltIns kBuiltIns;
OPAQUE bool HasCalledAll(const BuiltIns& table, const char* in, size_t size) {
  static bool is_called[512];
  int calls = 0;
  for (int i = 0; i < 512; ++i) {
    const char* const name = table.names[i];
    is_called[i] |= size == 8 && in[1] == '.' && in[2] == name[0] &&
                    in[3] == name[1] && in[4] == name[2] && in[5] == name[3];
    calls += is_called[i];
  }
  return calls == 512;
}
TRACED bool WordTable(Input in) {
  const BuiltIns* volatile table = &kBuiltIns;
  return HasCalledAll(*table, in.data(), in.size());
}

TRACED bool Wide(Input in) {
  using Number = unsigned __int128;
  return Read<Number>(in) ==
         (Number{0x9C41D7E20B58F63A} << 64 | 0x17EA5C9084B3D26F);
}

OPAQUE bool IsPastEnd(uint32_t index) { return index == 7654321; }
TRACED bool OnePast(Input in) {
  static volatile uint32_t cells = 7654321;
  const uint32_t index = 7 * Read<uint32_t>(in) / 3 + Read<uint8_t>(in, 4);
  return index <= cells && IsPastEnd(index);
}

OPAQUE bool IsNextLevel(Input in, size_t depth) {
  return depth < in.size() && in[depth] == static_cast<char>(0xA0 + depth % 7);
}
OPAQUE bool IsTooDeep(size_t depth) { return depth > 1500; }
UNOPTIMIZED bool Descend(Input in, size_t depth) {
  return IsTooDeep(depth) || (IsNextLevel(in, depth) && Descend(in, depth + 1));
}
bool Depth(Input in) { return Descend(in, 0); }

UNOPTIMIZED bool Count(Input in) {
  size_t items = 0;
  for (; IsNextLevel(in, items); ++items) {
    if (in[items] == 0) sink = 0;
  }
  return IsTooDeep(items);
}

// Covered code fails at one value of a byte that it reads, in a long seed.
OPAQUE size_t FindDirective(Input in) { return in.find("\xD1\xD3\xD5\xD7"); }
OPAQUE bool IsFatal(Input in, size_t at) {
  return Read<uint16_t>(in, at + 4) == 0xFF2E;
}
UNOPTIMIZED bool Directive(Input in) {
  const size_t at = FindDirective(in);
  return at != Input::npos && IsFatal(in, at);
}

// A word that is too long for its buffer, with no edge on the way.
OPAQUE bool LongWord(Input in) {
  return in.find(std::string(3000, 'w')) != Input::npos;
}

using Puzzle = bool (*)(Input);

OPAQUE Puzzle Choose(const char* name) {
#define PUZZLE(function) \
  if (strcmp(name, #function) == 0) return function
  PUZZLE(NestedSums);
  PUZZLE(Digest);
  PUZZLE(TextSum);
  PUZZLE(NestedLengths);
  PUZZLE(DecimalLengths);
  PUZZLE(Offsets);
  PUZZLE(Records);
  PUZZLE(Gzip);
  PUZZLE(AllThree);
  PUZZLE(TwoStreams);
  PUZZLE(ConstantSum);
  PUZZLE(WideningLengths);
  PUZZLE(Varint);
  PUZZLE(Grammar);
  PUZZLE(WordTable);
  PUZZLE(Shifted);
  PUZZLE(Keystream);
  PUZZLE(Widened);
  PUZZLE(ScanFormat);
  PUZZLE(Keyword);
  PUZZLE(Wide);
  PUZZLE(OnePast);
  PUZZLE(Depth);
  PUZZLE(Count);
  PUZZLE(Directive);
  PUZZLE(LongWord);
  abort();
}

Puzzle puzzle;

}  // namespace

extern "C" OPAQUE int LLVMFuzzerInitialize(int*, char***) {
  puzzle = Choose(getenv("PUZZLE"));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (puzzle({reinterpret_cast<const char*>(data), size})) abort();
  return 0;
}
