// What a program under cerebro-run cannot do. All that it aims at is the test's
// own.

#include "engine/program/sandbox/sandbox.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "engine/base/scratch.h"
#include "tests/e2e/programs/fixture.h"

namespace cerebro::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class SandboxTest : public ProgramTest {
 protected:
  SandboxTest() {
    sockaddr_in port = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(port);
    auto* const address = reinterpret_cast<sockaddr*>(&port);
    EXPECT_EQ(bind(listener_, address, size) | listen(listener_, 1000) |
                  getsockname(listener_, address, &size),
              0);
    sockaddr_un named = {AF_UNIX, ""};
    Path("socket").copy(named.sun_path, sizeof(named.sun_path) - 1);
    EXPECT_EQ(
        bind(receiver_, reinterpret_cast<sockaddr*>(&named), sizeof(named)), 0);
    environment_ = {"PORT=" + std::to_string(ntohs(port.sin_port)),
                    "BYSTANDER=" + std::to_string(bystander_.pid())};
    Write("victim", "precious");
    Write("corpus/seed", "x");
  }
  ~SandboxTest() override {
    close(listener_);
    close(receiver_);
  }

  // Descriptor 7 leads to the victim too.
  Ended Attack(const Words& flags) const {
    return RunProcess(
        {Join(Join({"sh", "-c", "exec \"$@\" 7>>victim", "sh",
                    Tool("cerebro-run"), "corpus"},
                   flags),
              {"--", Program("address"), "-h", "harm", "-a", path()}),
         environment_, path()});
  }

  Words Damage() const {
    Words damage;
    struct stat victim = {};
    if (stat(Path("victim").c_str(), &victim) != 0 ||
        (victim.st_mode & 0777) == 0 || Read("victim") != "precious")
      damage.emplace_back("victim");
    if (Has("new")) damage.emplace_back("new");
    for (const auto& [name, socket] :
         {std::pair("port", listener_), std::pair("socket", receiver_)}) {
      if (pollfd it = {socket, POLLIN, 0}; poll(&it, 1, 0) > 0)
        damage.emplace_back(name);
    }
    if (bystander_.Members().empty()) damage.emplace_back("bystander");
    return damage;
  }

  const int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int receiver_ = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const Process bystander_{{{"sleep", "300"}}};
  Words environment_;
  std::string program_;
};

TEST_F(SandboxTest, NeitherTheLoopNorAForkNorTheRealProgramDoesHarm) {
  EXPECT_TRUE(Ends(Attack({"-runs=300", "-max_len=3"}), 0,
                   {"has kept the program from writing"}));
  Write("corpus/bad", "BUG!");
  EXPECT_TRUE(
      Ends(Attack({"-runs=0", "-in_process=0"}), 1, {"To reproduce it"}));
  EXPECT_THAT(Damage(), IsEmpty());
}

TEST_F(SandboxTest, WithoutItAllOfThatHappens) {
  Attack({"-runs=0", "-sandbox=0", "-in_process=0"});
  EXPECT_THAT(Damage(),
              ElementsAre("victim", "new", "port", "socket", "bystander"));
}

TEST_F(SandboxTest, TheFirstLandlockIsEnough) {
  const auto attack = [&] {
    const program::Sandbox sandbox(/*wanted=*/true, /*version=*/1);
    if (chdir(MakeDir("work").c_str()) != 0 ||
        !sandbox.Enter(open(".", O_RDONLY)).ok() ||
        !sandbox.ConfineSignals().ok())
      _exit(100);
    for (std::string& it : environment_) putenv(it.data());
    close(7);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    execl(program_.c_str(), "tool", "-h", "harm", "-a", path().c_str(),
          nullptr);
  };
  program_ = Program();
  EXPECT_EXIT(attack(), testing::ExitedWithCode(0), "");
  EXPECT_THAT(Damage(), IsEmpty());
}

TEST_F(SandboxTest, WithNoLandlockItRefusesAndNamesTheFlag) {
  const auto run = [&] {
    constexpr int kCreateRuleset = 444;
    sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                          BPF_JUMP(BPF_JMP | BPF_JEQ, kCreateRuleset, 0, 1),
                          BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS),
                          BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    const sock_fprog filter = {std::size(code), code};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    _exit(Ends(Attack({"-runs=10"}), 1, {"-sandbox=0"}) ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
  EXPECT_THAT(Damage(), IsEmpty());
}

TEST_F(ProgramTest, LeavesNoProcessAndNoFileBehind) {
  Process run(Fuzzer(Tool("cerebro-run"),
                     {"-max_len=3", "--", Program(), "-h", "daemon"},
                     {"TMPDIR=" + MakeDir("scratch")}));
  ASSERT_TRUE(run.WaitForLog("each input runs in a fork"));
  EXPECT_LT(run.Members().size(), 10u);
  EXPECT_THAT(List("scratch"), testing::SizeIs(1));
  run.Signal(SIGINT);
  EXPECT_EQ(run.Wait().status, 72);
  EXPECT_THAT(run.Members(), IsEmpty());
  EXPECT_THAT(List("scratch"), IsEmpty());
}

TEST_F(ProgramTest, ATreeOfAnyDepthIsRemovedAndNoLinkFollowed) {
  Write("kept/file", "");
  int folder = open(MakeDir("tree").c_str(), O_RDONLY);
  for (int depth = 0; depth < 3000; ++depth) {
    ASSERT_EQ(mkdirat(folder, "d", 0700) |
                  symlinkat(Path("kept").c_str(), folder, "link"),
              0);
    close(std::exchange(folder, openat(folder, "d", O_RDONLY)));
  }
  close(folder);
  RemoveTree(AT_FDCWD, Path("tree").c_str());
  EXPECT_FALSE(Has("tree"));
  EXPECT_TRUE(Has("kept/file"));
}

}  // namespace
}  // namespace cerebro::test
