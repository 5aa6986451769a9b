// What the web console's routes share, beyond the server's own parts.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/project/brain_options.hpp"
#include "server/admin/routes.hpp"

namespace brainyard {

namespace console {
struct OpenRecording;
}

struct Console {
  const BrainOptions brains;  // `load.workers` must be the host's number of threads.
  const std::string record_folder;
  const std::string project_name;  // See ServerOptions.

  // Drafts take turns: each builds a Lua VM, and no save may come between another's check and its write.
  std::mutex editing;
  std::mutex testing;  // One run of scenarios at a time.
  std::mutex listing;
  std::map<std::string, Value> listed_files;  // By revision and path, so that only changed files are parsed.
  std::mutex replaying;
  std::shared_ptr<console::OpenRecording> recording;  // The last one asked for, where it was left.
};

struct ConsoleView : AdminView {
  Console& console;
};

// docs/reference/admin-api.md describes them. `shared` must outlast them.
std::vector<AdminRoute> console_routes(Console& shared);

}  // namespace brainyard
