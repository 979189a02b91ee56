// A library whose calls and strings the tests know.

static volatile int sink;
static const char* volatile text;
static const char* const kColours[] = {"crimson", "turquoise"};

__attribute__((noinline)) static void Leaf(int x) {
  if (x == 1) sink = 1;
  if (x == 5) text = "in the leaf";
}

void Colour(int x) { text = kColours[x]; }

void Root(int x) {
  Leaf(x);
  Colour(x);
  sink = 0;
}
