// Plants a typo in each name of the example projects in turn, and counts how many `check --strict` would
// fail.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "core/game/read_game_file.hpp"
#include "core/library/load_library.hpp"
#include "core/load/json.hpp"

namespace brainyard::test {
namespace {

std::vector<SourceFile> example_files(const std::string& folder) {
  std::vector<SourceFile> files;
  if (!std::filesystem::exists(folder)) return files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string path = entry.path().lexically_relative(folder);
    const bool read = path.ends_with(".json") || path.ends_with(".csv") || path.ends_with(".lua");
    if (!read || path.starts_with('.') || path.ends_with(".test.json")) continue;
    std::ifstream stream(entry.path());
    files.push_back({path, {std::istreambuf_iterator<char>(stream), {}}});
  }
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  return files;
}

ProjectFiles example_project(const std::string& folder) {
  return {example_files(folder + "/trees"), example_files(folder + "/scripts")};
}

bool is_name_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

// Finds where each name starts in a file of the examples, which are ASCII.
class NameFinder {
 public:
  NameFinder(const SourceFile& file, const std::vector<NodeSpec>& nodes) : text_(file.bytes), nodes_(nodes) {
    if (file.path.ends_with(".lua")) {
      in_script();
    } else if (file.path.ends_with(".csv")) {
      in_words(0, text_.find('\n'));
    } else if (!file.path.ends_with(".model.json")) {
      Diagnostics none;
      const Json json = parse_json(text_, "", none).value();
      has_game_file_name(file.path) ? in_game_file(json) : in_tree(json);
    }
  }

  std::set<std::size_t> starts;

 private:
  std::size_t offset_of(const Json& json) const {
    std::size_t line_start = 0;
    for (std::uint32_t line = 1; line < json.line; ++line) line_start = text_.find('\n', line_start) + 1;
    return line_start + json.column - 1;
  }

  void in_words(std::size_t from, std::size_t to) {
    for (std::size_t at = from; at < to; ++at) {
      const bool starts_word = at == from || !is_name_letter(text_[at - 1]);
      if (starts_word && std::isalpha(static_cast<unsigned char>(text_[at]))) starts.insert(at);
    }
  }
  void in_key(const Json& member) {
    starts.insert(text_.rfind(fmt::format("\"{}\"", member.key.as_string()), offset_of(member)) + 1);
  }
  void in_strings(const Json& json) {
    if (json.scalar.is_string()) in_words(offset_of(json) + 1, offset_of(json) + 1 + json.text().size());
    for (const Json& item : json.items) in_strings(item);
  }

  void in_game_file(const Json& object) {
    for (const Json& member : object.items) {
      in_key(member);
      if (member.key.as_string() != "doc") member.is_object() ? in_game_file(member) : in_strings(member);
    }
  }

  void in_tree(const Json& tree) {
    in_strings(tree["input"]);
    in_strings(tree["output"]);
    in_node(tree["root"]);
  }

  void in_node(const Json& node) {
    for (const char* field : {"name", "input", "output"}) in_strings(node[field]);
    const auto spec = std::find_if(nodes_.begin(), nodes_.end(),
                                   [&](const NodeSpec& each) { return each.name == node["name"].text(); });
    for (const Json& arg : node["args"].items) in_argument(arg, *spec);
    for (const Json& child : node["children"].items) in_node(child);
  }

  // A constant that is free text, such as a line of dialogue, is no name.
  void in_argument(const Json& arg, const NodeSpec& spec) {
    const std::string_view name = arg.key.as_string();
    in_key(arg);
    for (const Json& member : arg.is_object() ? std::span(arg.items) : std::span<const Json>())
      in_key(member);
    const bool is_constant = name == "params" || name == "vars" || (spec.name == "Let" && name == "value");
    if (!is_constant) in_strings(arg);
  }

  // Each method of `bb`, and the first literal that it is given.
  void in_script() {
    for (std::size_t at = text_.find("bb:"); at != std::string::npos; at = text_.find("bb:", at + 1)) {
      starts.insert(at + 3);
      const std::size_t next = text_.find_first_of("\"()\n", text_.find('(', at) + 1);
      if (text_[next] == '"') starts.insert(next + 1);
    }
  }

  const std::string& text_;
  const std::vector<NodeSpec>& nodes_;
};

// In turn: two letters swapped, one dropped, one doubled.
std::string with_typo(std::string text, std::size_t start, std::size_t turn) {
  const auto length = static_cast<std::size_t>(
                          std::find_if_not(text.begin() + start, text.end(), is_name_letter) - text.begin()) -
                      start;
  const std::size_t at = start + length / 2;
  if (turn % 3 == 0 && length > 1 && text[at - 1] != text[at]) {
    std::swap(text[at - 1], text[at]);
  } else if (turn % 3 == 1 && length > 1) {
    text.erase(at, 1);
  } else {
    text.insert(at, 1, text[at]);
  }
  return text;
}

bool fails_strictly(const ProjectFiles& project) {
  const Diagnostics problems = load_library(project, {}).diagnostics;
  return std::any_of(problems.begin(), problems.end(),
                     [](const Diagnostic& each) { return each.severity != Severity::kNote; });
}

struct TypoCount {
  std::size_t planted = 0;
  std::vector<std::string> missed;
};

void plant_typos(const std::string& folder, TypoCount& count) {
  ProjectFiles project = example_project(folder);
  const LoadResult clean = load_library(project, {});
  for (const Diagnostic& problem : clean.diagnostics) FAIL() << folder << ": " << to_string(problem);
  for (auto* files : {&project.trees, &project.scripts}) {
    for (SourceFile& file : *files) {
      const std::string original = file.bytes;
      const std::set<std::size_t> starts = NameFinder(file, clean.nodes).starts;
      for (const std::size_t start : starts) {
        file.bytes = with_typo(original, start, count.planted++);
        if (!fails_strictly(project))
          count.missed.push_back(fmt::format("{}: {}", file.path, file.bytes.substr(start, 20)));
      }
      file.bytes = original;
    }
  }
}

void expect_nineteen_in_twenty(std::span<const char* const> folders, std::size_t fewest_names) {
  TypoCount count;
  for (const char* folder : folders) plant_typos(folder, count);
  fmt::print("caught {} of {} typos\n", count.planted - count.missed.size(), count.planted);
  EXPECT_GE(count.planted, fewest_names);
  EXPECT_LE(count.missed.size() * 20, count.planted) << testing::PrintToString(count.missed);
}

constexpr const char* kExampleFolders[] = {"tools/designer/starter", "examples/monsters", "."};

TEST(PlantedTypos, TheCleanExamplesGetNoComplaint) {
  for (const char* folder : kExampleFolders) {
    for (const Diagnostic& problem : load_library(example_project(folder), {}).diagnostics)
      ADD_FAILURE() << to_string(problem);
  }
}

TEST(PlantedTypos, NineteenInTwentyAreCaughtInTheStarter) {
  expect_nineteen_in_twenty(std::span(kExampleFolders).first(1), 40);
}

// Each typo takes a load of its whole project, which is too slow without optimisation.
#ifdef NDEBUG
TEST(PlantedTypos, NineteenInTwentyAreCaughtInAllExamples) {
#else
TEST(PlantedTypos, DISABLED_NineteenInTwentyAreCaughtInAllExamples) {
#endif
  expect_nineteen_in_twenty(kExampleFolders, 1000);
}

}  // namespace
}  // namespace brainyard::test
