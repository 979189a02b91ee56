// What each processor and compiler has its own instructions for.

static volatile int a, b, c;
static const char* volatile text;

void Switch(int x) {
  switch (x) {
    case 0:
      a = 1;
      break;
    case 1:
      b = 2;
      break;
    case 2:
      c = 3;
      break;
    case 3:
      a = b;
      break;
    case 4:
      b = c;
      break;
    case 5:
      c = a;
      break;
    case 6:
      a += 7;
      break;
    case 7:
      b *= 5;
      break;
    case 8:
      c ^= 9;
      break;
    case 9:
      a -= b;
      break;
    case 10:
      b |= 3;
      break;
    case 11:
      c <<= 2;
      break;
    default:
      a = b + c;
  }
}

void Goto(const unsigned char* code) {
  static const void* const kSteps[] = {&&add, &&multiply, &&end};
  goto* kSteps[*code++];
add:
  a += 7;
  goto* kSteps[*code++];
multiply:
  b *= 5;
  goto* kSteps[*code++];
end:
  c = 1;
}

int Expanded(const char* data) {
  return __builtin_memcmp(data, "RECORD", 6) == 0;
}

void Constants(double x, double y) {
  if (x == 1234.5678) a = 1;
  if (y > 2.5) text = "a literal";
}
