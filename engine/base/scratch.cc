#include "engine/base/scratch.h"

#include <ftw.h>

#include <cstdio>
#include <cstdlib>

#include "engine/base/files.h"

namespace cerebro {

Scratch::Scratch() : path_(JoinPath(TemporaryDirectory(), "cerebro-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr)
    status_ = SystemError("cannot create a folder in", TemporaryDirectory());
}

Scratch::~Scratch() {
  constexpr int kOpenFolders = 4;
  if (!status_.ok()) return;
  nftw(
      path_.c_str(),
      [](const char* entry, const struct stat*, int, FTW*) {
        return remove(entry);
      },
      kOpenFolders, FTW_DEPTH | FTW_PHYS);
}

}  // namespace cerebro
