#include "query.h"

static int HexValue(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}

size_t DecodeQuery(char* text, size_t size) {
  size_t out = 0;
  for (size_t in = 0; in < size; ++in, ++out) {
    if (text[in] == '%' && in + 2 < size && HexValue(text[in + 1]) >= 0 &&
        HexValue(text[in + 2]) >= 0) {
      text[out] = (char)(HexValue(text[in + 1]) * 16 + HexValue(text[in + 2]));
      in += 2;
    } else {
      text[out] = text[in] == '+' ? ' ' : text[in];
    }
  }
  return out;
}
