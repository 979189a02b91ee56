// Targets with no bug, in which the engine must not see one.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

class NoFindingTest : public FindingsTest {
 protected:
  void TearDown() override { EXPECT_THAT(Artifacts(), IsEmpty()); }
};

TEST_F(NoFindingTest, FoldedFunctions) {
  const std::string callback =
      Build({.compiler = "clang-19",
             .text = "void OnEvent(long code) {}",
             .flags = {"-O2", "-c", "-ffunction-sections"},
             .links_engine = false,
             .name = "callback.o"});
  EXPECT_TRUE(
      Ends(Run(Program("extern \"C\" void OnEvent(long);", "OnEvent(42);",
                       {kAsan, callback, "-fuse-ld=lld", "-Wl,--icf=all"}),
               {"-runs=5000"}),
           0));
}

constexpr char kParse[] = R"(#include <sys/mman.h>
  NOINLINE void Parse(const uint8_t* data, size_t size) { if (size > 1 && data[1] == 7) sink = 1; })";

TEST_F(NoFindingTest, ATargetThatProtectsItsCode) {
  EXPECT_TRUE(Ends(Run(Program(kParse, R"(
    mprotect((void*)((uintptr_t)Parse & -(uintptr_t)getpagesize()), 1, PROT_READ | PROT_EXEC);
    Parse(data, size);)"),
                       {"-runs=20000"}),
                   0));
}

TEST_F(NoFindingTest, ATargetThatChecksItsCode) {
  const std::string program = Program(kParse, R"(
    static char first[96];
    static void* copied = memcpy(first, (void*)Parse, sizeof(first));
    if (memcmp(copied, (void*)Parse, sizeof(first)) != 0) abort();
    Parse(data, size);)");
  EXPECT_TRUE(Ends(Run(program, {"-runs=20000"}), 0,
                   {"the run goes on as with -patch_hooks=0"}));
}

TEST_F(NoFindingTest, OutputUnderAFileSizeLimit) {
  const std::string program =
      Program("", R"(fprintf(stderr, "%999s\n", "log");)");
  EXPECT_EQ(RunInShell("ulimit -f 20000; \"$@\" 2>&1 | tail -n 3", program,
                       {"-keep_going=1", "-runs=30000"})
                .status,
            0);
}

TEST_F(NoFindingTest, StaleBytesBehindTheInput) {
  const std::string program = Program("", R"(
    if (size < 1 || size > 3) return 0;
    for (size_t i = 0; i < size; i++) if (data[i] < '0' || data[i] > '9') return 0;
    if (strtol((const char*)data, nullptr, 10) > 999) abort();)");
  EXPECT_TRUE(Ends(Run(program, {"-runs=500000"}), 0));
}

TEST_F(NoFindingTest, TheEngineRunsOutOfMemory) {
  for (int i = 0; i < 40; ++i) {
    std::filesystem::resize_file(
        Write("corpus/" + std::to_string(i), std::to_string(i)), 10 << 20);
  }
  EXPECT_TRUE(Ends(RunInShell("ulimit -v 400000; exec \"$@\"", Program("", ""),
                              {"-keep_seed=1", "-runs=0", "corpus"}),
                   kMistakeExit, {"memory"}));
}

TEST_F(NoFindingTest, AMutatorThatHangs) {
  const std::string program = Program(R"(
    extern "C" size_t LLVMFuzzerCustomMutator(uint8_t*, size_t, size_t, unsigned) { for (;;) pause(); })",
                                      "");
  EXPECT_TRUE(Ends(Run(program, {"-max_total_time=1"}), kTimeoutExit,
                   {"the custom mutator failed"}));
  EXPECT_THAT(Artifacts(), IsEmpty());
}

TEST_F(NoFindingTest, AHarnessThatSkipsItsSetUpWhenItSeesMerge) {
  const std::string program = Program(R"(
    extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
      for (int i = 1; i < *argc; i++) if (strncmp((*argv)[i], "-merge=", 7) == 0) return 0;
      block = (char*)malloc(1);
      return 0;
    })",
                                      "if (size) *block = 1;");
  Fill("inputs", {"a"});
  EXPECT_TRUE(Ends(Run(program, {"-merge=1", "corpus", "inputs"}), 0));
  EXPECT_THAT(Contents("corpus"), ElementsAre("a"));
}

TEST_F(NoFindingTest, APluginWhoseConstructorStartsAThread) {
  const std::string plugin =
      Build({.compiler = "clang-19",
             .text = R"(
    #include <pthread.h>
    #include <semaphore.h>
    static sem_t request, reply;
    static void* Serve(void* unused) { for (;;) if (sem_wait(&request) == 0) sem_post(&reply); }
    __attribute__((constructor)) static void Start(void) { pthread_t thread; pthread_create(&thread, 0, Serve, 0); }
    void Ask(void) { sem_post(&request); while (sem_wait(&reply) != 0) {} })",
             .flags = {"-fsanitize=fuzzer-no-link", "-shared", "-fPIC"},
             .links_engine = false,
             .name = "plugin.so"});
  const std::string program = Program(R"(#include <dlfcn.h>
    void (*ask)();
    extern "C" int LLVMFuzzerInitialize(int*, char***) {
      ask = (void (*)())dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "Ask");
      return 0;
    })",
                                      "ask();", {"-rdynamic"});
  EXPECT_TRUE(Ends(Run(program, {"-fork=2", "-timeout=5", "-runs=2000"},
                       {"PLUGIN=" + plugin}),
                   0));
}

TEST_F(NoFindingTest, AnExitThatIsAllowed) {
  for (const char* input : {"do:raw_exit", "do:exit"}) {
    Fill("corpus", {input});
    for (const char* mode : {"-fork=0", "-fork=2"}) {
      EXPECT_TRUE(Ends(Run(Target(), {"-allow_exit=1", mode, "corpus"}), 0))
          << input << mode;
    }
  }
}

TEST_F(NoFindingTest, AnExitAfterTheHarnessHasTakenTheCrashState) {
  const std::string program =
      Program("extern \"C\" int __sanitizer_acquire_crash_state();",
              "if (size > 2) { __sanitizer_acquire_crash_state(); "
              "_Exit(atoi(getenv(\"CODE\"))); }",
              {kAsan});
  EXPECT_TRUE(Ends(Run(program, {}, {"CODE=0"}), 0));
  EXPECT_TRUE(Ends(Run(program, {}, {"CODE=3"}), 3));
}

}  // namespace
}  // namespace cerebro::test
