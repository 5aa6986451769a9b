#include "tests/fuzz/examples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/files/files.hpp"
#include "core/nodes/built_in.hpp"
#include "core/value/text.hpp"

namespace brainyard::fuzz {
namespace {

std::string sample_argument(const ArgSpec& arg) {
  if (!arg.options.empty()) return to_json(Value::string(arg.options.front()));
  if (arg.type == ArgType::kBool) return "true";
  if (arg.type == ArgType::kInt || arg.type == ArgType::kFloat) return "2";
  if (arg.type == ArgType::kExpression) return R"("hp > 2")";
  return arg.type == ArgType::kString ? R"("hit")" : R"({"hp":1})";
}

void add_item(std::string& items, std::string_view item) {
  items.append(items.empty() ? "" : ",").append(item);
}

std::string sample_keys(const std::vector<std::string>& labels, std::string_view usual) {
  std::string keys;
  for (const std::string& label : labels) {
    const bool is_list = label.starts_with("array") || label.starts_with("list");
    add_item(keys, fmt::format("\"{}\"", is_list ? "pos" : usual));
  }
  return keys;
}

std::shared_ptr<const Library> load_examples() {
  ProjectFiles files{checkout_files("trees", ".json"), checkout_files("scripts", ".lua")};
  // A game file would refuse the names in the trees below, and the arena's trees cannot search without one.
  std::erase_if(files.trees, [](const SourceFile& file) {
    return file.path.ends_with(".game.json") || file.path.starts_with("arena/");
  });
  ProjectFiles nodes;
  for (const NodeSpec* spec : built_in_specs()) {
    nodes.trees.push_back({"node/" + spec->name + ".json", tree_around(*spec)});
  }
  Diagnostics refusals = load_library(nodes, small_options()).diagnostics;
  std::erase_if(refusals, [](const Diagnostic& one) { return one.severity != Severity::kError; });
  for (const SourceFile& file : nodes.trees) {
    const auto names_it = [&](const Diagnostic& one) { return one.position.file.ends_with(file.path); };
    if (std::none_of(refusals.begin(), refusals.end(), names_it)) files.trees.push_back(file);
  }
  const LoadResult loaded = load_library(files, small_options());
  std::string problems;
  for (const Diagnostic& problem : loaded.diagnostics) problems += to_string(problem) + '\n';
  expect(loaded.library != nullptr, "the examples load", problems);
  return loaded.library;
}

}  // namespace

LoadOptions small_options() {
  return {.unknown_leaves = UnknownLeaves::kCommand,
          .limits = {.tree_nodes = 500,
                     .agent_steps = 200,
                     .agent_commands = 50,
                     .agent_events = 8,
                     .blackboard_bytes = 16 << 10,
                     .script_steps = 20000,
                     .script_bytes = 32 << 20}};
}

std::string checkout_file(std::string_view path) {
  FileContent content = read_file(fmt::format("{}/{}", BRAINYARD_CHECKOUT, path), 1 << 20);
  expect(content.error.empty(), "the checkout can be read", path);
  return std::move(content.bytes);
}

std::vector<SourceFile> checkout_files(std::string_view folder, std::string_view suffix) {
  const std::string root = fmt::format("{}/{}/", BRAINYARD_CHECKOUT, folder);
  std::vector<SourceFile> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string path = entry.path().string().substr(root.size());
    if (!path.ends_with(suffix) || path.starts_with('.')) continue;
    files.push_back({path, checkout_file(fmt::format("{}/{}", folder, path))});
  }
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  return files;
}

Seeds manual_blocks(std::string_view language) {
  const std::string opening = fmt::format("```{}\n", language);
  Seeds blocks;
  for (const SourceFile& page : checkout_files("docs", ".md")) {
    std::string_view rest = page.bytes;
    for (take_until(rest, opening); !rest.empty(); take_until(rest, opening)) {
      blocks.emplace_back(take_until(rest, "```"));
    }
  }
  return blocks;
}

Seeds script_seeds() {
  Seeds seeds = manual_blocks("lua");
  for (const SourceFile& file : checkout_files("scripts", ".lua")) seeds.push_back(file.bytes);
  return seeds;
}

std::string tree_around(const NodeSpec& spec) {
  std::string args;
  for (const ArgSpec& arg : spec.args) {
    // Optional arguments often exclude one another.
    if (!arg.required && !args.empty()) continue;
    const std::string value = sample_argument(arg);
    add_item(args, to_json(Value::string(arg.name)) + ":" + (arg.list ? "[" + value + ",1]" : value));
  }
  std::string children;
  const int child_count =
      spec.max_children == kAnyNumber ? std::max(spec.min_children, 2) : spec.max_children;
  for (int child = 0; child < std::min(child_count, 4); ++child) {
    add_item(children, child % 2 == 0 ? R"({"name":"Command","args":{"action":"go","await":true}})"
                                      : R"({"name":"Wait","args":{"time":2}})");
  }
  return fmt::format(
      R"({{"root":{{"name":"Sequence","children":[{{"name":{},"args":{{{}}},"input":[{}],"output":[{}],)"
      R"("children":[{}]}},{{"name":"Wait","args":{{"time":3}}}}]}}}})",
      to_json(Value::string(spec.name)), args, sample_keys(spec.input, "hp"), sample_keys(spec.output, "out"),
      children);
}

const std::shared_ptr<const Library>& example_library() {
  static const std::shared_ptr<const Library> library = load_examples();
  return library;
}

}  // namespace brainyard::fuzz
