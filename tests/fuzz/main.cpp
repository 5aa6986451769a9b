// One libFuzzer program for every target. Flags with two dashes are ours, and libFuzzer passes over them.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/target.hpp"

namespace brainyard::fuzz {
namespace {

// Running every seed would take all of a short run's time.
constexpr std::size_t kFewSeeds = 10;

void (*chosen_target)(std::string_view) = nullptr;

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto list : {wire_targets, project_targets, language_targets, stored_targets, checkpoint_targets,
                          recording_targets, server_targets}) {
    for (const Target& target : list()) all.push_back(target);
  }
  return all;
}

void write_seeds(const Seeds& seeds, std::string_view folder, std::size_t most) {
  expect(!seeds.empty(), "every target has seeds");
  for (std::size_t index = 0; index < seeds.size(); index += 1 + (seeds.size() - 1) / most) {
    std::ofstream file(fmt::format("{}/seed-{}", folder, index), std::ios::binary);
    expect((file << seeds[index]).flush().good(), "the seeds' folder can be written", folder);
  }
}

void start(const std::vector<std::string_view>& words) {
  std::string_view name;
  std::string_view seeds_folder;
  bool few = false;
  for (std::string_view word : words) {
    const std::string_view flag = take_until(word, "=");
    if (flag == "--target") name = word;
    if (flag == "--write-seeds") seeds_folder = word;
    if (flag == "--few-seeds") few = true;
    if (flag != "--list") continue;
    for (const Target& target : all_targets()) fmt::print("{} {}\n", target.name, target.short_runs);
    std::exit(0);
  }
  for (const Target& target : all_targets()) {
    if (target.name != name) continue;
    chosen_target = target.run;
    if (!seeds_folder.empty()) write_seeds(target.seeds(), seeds_folder, few ? kFewSeeds : SIZE_MAX);
    return;
  }
  fmt::print(stderr,
             "usage: fuzz --list | --target=NAME [--write-seeds=FOLDER [--few-seeds]] [FLAG...] [PATH...]\n");
  std::exit(2);
}

}  // namespace

void expect(bool holds, std::string_view promise, std::string_view detail) {
  if (holds) return;
  fmt::print(stderr, "BROKEN: {}\n{}\n", promise, detail);
  std::abort();
}

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view before = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(before.size() + separator.size(), text.size()));
  return before;
}

}  // namespace brainyard::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  brainyard::fuzz::start({*words + 1, *words + *count});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  brainyard::fuzz::chosen_target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
