// `bench`: the engine alone. tests/bench/run calls it; run it directly under a profiler.
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>

#include "core/engine/column_memory.hpp"
#include "core/library/load_library.hpp"
#include "tests/bench/engine/workloads.hpp"

namespace brainyard::bench {

std::string read_checkout_file(const std::string& path) {
  std::ifstream file(BRAINYARD_CHECKOUT "/" + path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

ProjectFiles skirmish_files(const std::string& tree) {
  return {.trees = {{tree + ".json", read_checkout_file("trees/bench/" + tree + ".json")}},
          .scripts = {{"skirmish.lua", read_checkout_file("scripts/skirmish.lua")}}};
}

std::shared_ptr<const Library> load(const ProjectFiles& files, std::size_t workers) {
  LoadOptions options;
  options.workers = workers;
  return load(files, options);
}

std::shared_ptr<const Library> load(const ProjectFiles& files, const LoadOptions& options) {
  const LoadResult result = load_library(files, options);
  if (result.library) return result.library;
  std::string problems = "the brains do not load";
  for (const Diagnostic& diagnostic : result.diagnostics) problems += "\n" + to_string(diagnostic);
  throw std::runtime_error(problems);
}

double resident_bytes() {
  malloc_trim(0);
  trim_column_memory();
  double mapped_pages = 0, resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages)) {
    throw std::runtime_error("cannot read /proc/self/statm");
  }
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

double Match::tick(const TickInput& input) {
  const double nanoseconds = nanoseconds_of([&] { world.tick(input, output, workspace); });
  count_commands(output, counts);
  return nanoseconds;
}

double Match::spawn(const TickInput& input) {
  const double nanoseconds = tick(input);
  counts.clear();
  return nanoseconds;
}

}  // namespace brainyard::bench

int main(int count, char** arguments) {
  using namespace brainyard::bench;
  constexpr Workload kWorkloads[] = {
      {"hunt", hunt_workload},
      {"hunt-lua", hunt_lua_workload},
      {"hunt-threads", hunt_threads_workload},
      {"hunt-memory", hunt_memory_workload},
      {"skirmish", skirmish_workload},
      {"skirmish-lua", skirmish_lua_workload},
      {"idle", idle_workload},
      {"threads", threads_workload},
      {"memory", memory_workload},
      {"skirmish-short", short_skirmish_workload},
      {"raid", raid_workload},
      {"zoo", zoo_workload},
      {"scaling", scaling_workload},
      {"reload", reload_workload},
      {"snapshot", snapshot_workload},
      {"growth", growth_workload},
      {"runaways", runaways_workload},
      {"melee", melee_workload},
      {"melee-corner", melee_corner_workload},
      {"melee-tenfold", melee_tenfold_workload},
      {"wild", wild_workload},
      {"pack-engine", pack_workload},
  };
  return run_workloads({arguments, arguments + count}, kWorkloads);
}
