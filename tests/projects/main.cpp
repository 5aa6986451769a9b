// Plays random projects, each in a process of its own under a cap on memory, and names the seed of any that
// crashes, hangs, has an overlong tick or plays differently with the JIT or with threads.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <new>

#include "core/value/text.hpp"
#include "tests/projects/random_project.hpp"

namespace brainyard::sim {
namespace {

constexpr std::string_view kUsage =
    "usage: random_projects [--from SEED] [--seeds N | --seconds N] [--mebibytes N] [--patience SECONDS]\n"
    "       random_projects --show SEED\n";

struct Options {
  std::uint64_t from = 1;
  std::uint64_t seeds = 0;
  std::uint64_t seconds = 0;
  std::uint64_t mebibytes = 2048;
  std::uint64_t patience = 300;  // Processor time for one project, past which it has hung.
  std::uint64_t show = 0;
};

std::optional<Options> read_options(int count, char** words) {
  Options options;
  const std::map<std::string_view, std::uint64_t*> flags{
      {"--from", &options.from},           {"--seeds", &options.seeds},       {"--seconds", &options.seconds},
      {"--mebibytes", &options.mebibytes}, {"--patience", &options.patience}, {"--show", &options.show}};
  for (int at = 1; at < count; at += 2) {
    const auto flag = flags.find(words[at]);
    const std::optional<std::uint64_t> number =
        at + 1 < count ? parse_plain_integer(words[at + 1]).value_or(Value()).to_unsigned() : std::nullopt;
    if (flag == flags.end() || !number) return std::nullopt;
    *flag->second = *number;
  }
  if (!options.seeds && !options.seconds && !options.show) return std::nullopt;
  return options;
}

void set_limits(const Options& options) {
  const rlimit time{options.patience, options.patience + 1};
  setrlimit(RLIMIT_CPU, &time);
#ifndef BRAINYARD_SANITIZED  // Sanitizers reserve terabytes.
  const rlimit memory{options.mebibytes << 20, options.mebibytes << 20};
  setrlimit(RLIMIT_DATA, &memory);
#endif
}

[[noreturn]] void play_in_child(std::uint64_t seed, const Options& options, Played& played) {
  set_limits(options);
  std::optional<std::string> fault;
  try {
    fault = play(random_project(seed), played);
  } catch (const std::exception& error) {
    fault = error.what();
  }
  if (fault) fmt::print("seed {}: {}\n", seed, *fault);
  std::fflush(stdout);
  std::_Exit(fault ? 1 : 0);
}

// `played` is shared with the child.
bool is_sound(std::uint64_t seed, const Options& options, Played& played) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) play_in_child(seed, options, played);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    std::perror("cannot run a process");
    return false;
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
    fmt::print("seed {}: still running after {} s of processor time\n", seed, options.patience);
  } else if (status != 0) {
    fmt::print("seed {}: ended with {} {}\n", seed, WIFSIGNALED(status) ? "signal" : "status",
               WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
  }
  return status == 0;
}

void show(std::uint64_t seed) {
  const RandomProject project = random_project(seed);
  for (const auto& [name, root] : project.scenario.trees) fmt::print("-- {}: {}\n", name, root.notation());
  fmt::print("-- {}, from its line 1:\n{}", project.files.back().path, project.files.back().bytes);
}

int search(const Options& options) {
  void* shared = mmap(nullptr, sizeof(Played), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return 1;
  Played& played = *new (shared) Played;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(options.seconds);
  std::uint64_t count = 0, failed = 0, slowest = 0;
  for (; options.seeds ? count < options.seeds : std::chrono::steady_clock::now() < end; ++count) {
    const double longest = played.longest_tick_seconds;
    failed += !is_sound(options.from + count, options, played);
    if (played.longest_tick_seconds > longest) slowest = options.from + count;
  }
  fmt::print("{} projects from seed {}, {} failed; {} ticks compared, {} commands, {} faults\n", count,
             options.from, failed, played.ticks, played.commands, played.faults);
  fmt::print("most work in a tick: {}; longest tick: {:.3f} s, in seed {}\n", played.most_work,
             played.longest_tick_seconds, slowest);
  return failed == 0 && played.commands > 0 ? 0 : 1;
}

}  // namespace
}  // namespace brainyard::sim

int main(int count, char** words) {
  const auto options = brainyard::sim::read_options(count, words);
  if (!options) {
    fmt::print(stderr, "{}", brainyard::sim::kUsage);
    return 2;
  }
  if (options->show == 0) return brainyard::sim::search(*options);
  brainyard::sim::show(options->show);
  return 0;
}
