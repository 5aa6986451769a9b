// The workloads that run the engine with no network, and what they share.
#pragma once

#include "core/engine/world.hpp"
#include "core/load/project.hpp"
#include "tests/bench/common/measure.hpp"

namespace brainyard::bench {

Figures hunt_workload(const Options& options);
Figures hunt_lua_workload(const Options& options);
Figures hunt_threads_workload(const Options& options);
Figures hunt_memory_workload(const Options& options);
Figures skirmish_workload(const Options& options);
Figures skirmish_lua_workload(const Options& options);
Figures short_skirmish_workload(const Options& options);
Figures idle_workload(const Options& options);
Figures threads_workload(const Options& options);
Figures memory_workload(const Options& options);
Figures raid_workload(const Options& options);
Figures zoo_workload(const Options& options);
Figures scaling_workload(const Options& options);
Figures growth_workload(const Options& options);
Figures runaways_workload(const Options& options);
Figures reload_workload(const Options& options);
Figures snapshot_workload(const Options& options);
Figures melee_workload(const Options& options);
Figures melee_corner_workload(const Options& options);
Figures melee_tenfold_workload(const Options& options);
Figures wild_workload(const Options& options);
Figures pack_workload(const Options& options);

ProjectFiles skirmish_files(const std::string& tree);
std::string read_checkout_file(const std::string& path);
// Throws std::runtime_error if the files have errors.
std::shared_ptr<const Library> load(const ProjectFiles& files, std::size_t workers = 1);
std::shared_ptr<const Library> load(const ProjectFiles& files, const LoadOptions& options);
// What is allocated and touched, once free memory has been given back.
double resident_bytes();

// A world on one thread, with the count of its commands.
struct Match {
  explicit Match(std::shared_ptr<const Library> library) : world(std::move(library), 1) {}

  // Returns the tick's CPU time in nanoseconds. Counting is no part of that.
  double tick(const TickInput& input);
  // Spawns agents at time 0. What they do in that tick, before any perception, is not counted.
  double spawn(const TickInput& input);

  World world;
  Workspace workspace;
  TickOutput output;
  Counts counts;
};

// Ticks a match, and gives the nanoseconds that it took.
using TimedTick = std::function<double(const TickInput&)>;
// `play` plays a whole workload with the function that it is given, and returns the time of an agent-tick.
Figures on_one_thread_and_two(const Options& options, const std::shared_ptr<const Library>& library,
                              const std::function<double(Match&, const TimedTick&)>& play);

}  // namespace brainyard::bench
