// The thread that watches the files and loads new versions, so that no tick has to.
#pragma once

#include <atomic>
#include <thread>

#include "server/versions/file_watcher.hpp"
#include "server/versions/releases.hpp"

namespace brainyard {

class ReloadThread {
 public:
  ReloadThread(FileWatcher& watcher, Releases& releases);
  ~ReloadThread();

 private:
  void run();

  FileWatcher& watcher_;
  Releases& releases_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace brainyard
