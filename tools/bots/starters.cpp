#include "tools/bots/starters.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "core/embedded_file.hpp"

namespace brainyard {
std::span<const EmbeddedFile> swarm_starter_files();
std::span<const EmbeddedFile> swarm_stub_files();
}  // namespace brainyard

namespace brainyard::swarm {
namespace {

struct StarterKind {
  std::string_view name;
  std::string_view target;
};

constexpr std::array<StarterKind, 8> kStarterKinds = {{{"tcp", "HOST:PORT"},
                                                       {"websocket", "ws://HOST:PORT/PATH"},
                                                       {"http", "https://HOST:PORT"},
                                                       {"protobuf", "https://HOST:PORT"},
                                                       {"colyseus", "ws://HOST:PORT"},
                                                       {"udp", "udp://HOST:PORT"},
                                                       {"kcp", "kcp://HOST:PORT"},
                                                       {"enet", "enet://HOST:PORT"}}};

}  // namespace

std::vector<std::string_view> bot_starter_kinds() {
  std::vector<std::string_view> names(kStarterKinds.size());
  std::ranges::transform(kStarterKinds, names.begin(), &StarterKind::name);
  return names;
}

std::string_view example_target(std::string_view kind) {
  return std::ranges::find(kStarterKinds, kind, &StarterKind::name)->target;
}

std::vector<SourceFile> bot_starter(std::string_view kind) {
  std::map<std::string, std::string> contents = {
      {"types/swarm.lua", std::string(swarm_stub_files().front().content)}};
  for (const std::string& folder : {std::string("common/"), std::string(kind) + "/"}) {
    for (const EmbeddedFile& file : swarm_starter_files()) {
      if (file.path.starts_with(folder))
        contents[std::string(file.path.substr(folder.size()))] = file.content;
    }
  }
  boost::replace_all(contents["README.md"], "TARGET", example_target(kind));
  std::vector<SourceFile> files;
  files.reserve(contents.size());
  for (auto& [path, bytes] : contents) files.push_back({path, std::move(bytes)});
  return files;
}

}  // namespace brainyard::swarm
