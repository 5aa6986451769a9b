#include "tools/arena/demo_folder.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/files/files.hpp"
#include "core/embedded_file.hpp"

namespace brainyard {

std::span<const EmbeddedFile> demo_files();

namespace demo {
namespace {

// Unlike the checkout's, this game file lists no names, so that an edit can try any action.
std::vector<EmbeddedFile> files_to_copy() {
  std::vector<EmbeddedFile> files(demo_files().begin(), demo_files().end());
  files.push_back({"trees/demo.game.json", R"({"rules": 2, "space": {"position": "pos"}})"});
  return files;
}

}  // namespace

DemoFolder::DemoFolder() : path_(std::filesystem::temp_directory_path() / "brainyard-demo-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::runtime_error("cannot make " + path_ + ": " + last_system_error());
  for (const EmbeddedFile& file : files_to_copy())
    write_file_atomically(std::filesystem::path(path_) / file.path, file.content);
}

DemoFolder::~DemoFolder() {
  std::error_code ignored;
  if (!edited()) std::filesystem::remove_all(path_, ignored);
}

bool DemoFolder::edited() const {
  const std::vector<EmbeddedFile> files = files_to_copy();
  std::error_code error;
  std::size_t found = 0;
  for (std::filesystem::recursive_directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    found += !entry->is_directory(error);
  }
  return error || found != files.size() ||
         std::any_of(files.begin(), files.end(), [this](const EmbeddedFile& file) {
           return read_file(std::filesystem::path(path_) / file.path, file.content.size()).bytes !=
                  file.content;
         });
}

std::unique_ptr<DemoFolder> copy_unless_monster_is_in(ProjectFolders& folders, const Settings& settings) {
  const std::string tree = folders.trees + "/monster.json";
  std::error_code ignored;
  if (std::filesystem::exists(tree, ignored)) return nullptr;
  if (settings.given("trees") || settings.given("scripts"))
    throw std::runtime_error("the monsters need the tree " + tree);
  auto copy = std::make_unique<DemoFolder>();
  folders.trees = copy->path() + "/trees";
  folders.scripts = copy->path() + "/scripts";
  return copy;
}

arena::Senses senses_for(const ProjectFolders& folders) {
  std::error_code ignored;
  return std::filesystem::exists(folders.trees + "/arena/monster.json", ignored) ? arena::Senses::kBrains
                                                                                 : arena::Senses::kGame;
}

}  // namespace demo
}  // namespace brainyard
