// A folder of brains for one test, and a world's commands as text.
#pragma once

#include <gmock/gmock.h>

#include <brainyard/engine.hpp>
#include <filesystem>
#include <fstream>

namespace brainyard::game {

class GameTest : public testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  GameTest() {
    folder_ = testing::TempDir() + "brainyard-XXXXXX";
    folder_ = ::mkdtemp(folder_.data());
    std::filesystem::create_directory(folder_ + "/trees");
    std::filesystem::create_directory(folder_ + "/scripts");
    write_tree("echo", R"({"name": "Command", "args": {"action": "echo"}, "input": ["x"]})");
    write_tree("counter", R"({"name": "Count"})");
    write_counter(1);
  }
  ~GameTest() override { std::filesystem::remove_all(folder_); }

  void write_tree(const std::string& name, const std::string& root) const {
    std::ofstream(folder_ + "/trees/" + name + ".json") << R"({"root": )" << root << "}";
  }
  void write_counter(int stride) const {
    std::ofstream(folder_ + "/scripts/count.lua")
        << "brainyard.task('Count', function(bb) bb:set('n', bb:get('n', 0) + " << stride
        << ") bb:emit('count', {n = bb:get('n')}) end)";
  }

  Engine engine(EngineOptions options = {}) const {
    options.trees = folder_ + "/trees";
    options.scripts = folder_ + "/scripts";
    return Engine(options);
  }

  static Lines step(World& world) {
    Lines lines;
    world.on_command([&](const Command& command) {
      lines.push_back(std::to_string(command.agent) + " " + std::string(command.action) + " " +
                      to_string(command.args.to_map()));
    });
    world.on_notice([&](const Notice& notice) { lines.push_back(notice.code); });
    world.step(world.time() + 1);
    world.on_command({});
    world.on_notice({});
    return lines;
  }

  std::string folder_;
};

}  // namespace brainyard::game
