// What a WorldHost is made from.
#pragma once

#include <functional>

#include "core/limits.hpp"
#include "proto/codec.hpp"
#include "server/worlds/host_options.hpp"

namespace brainyard {

class HostedWorld;
class WorldArchive;

struct HostSetup {
  HostOptions options;
  Limits limits;
  std::size_t workers = 1;
  std::size_t drivers = 1;                         // Network threads. They tick light worlds themselves.
  std::uint64_t connections = 1;                   // Only to report it.
  WorldArchive* archive = nullptr;                 // Null to store nothing. It must outlive the host.
  std::function<void(HostedWorld&)> on_new_world;  // As a world is made or restored, before any tick.
  bool threaded = true;  // If not, a simulation runs the pools' tasks and rings the alarms.

  // What LoadOptions::workers must be for this host's versions. One is the workers' reserve.
  std::size_t threads() const { return workers + drivers + 1; }
  WireLimits wire_limits() const { return {options.frame_bytes, limits.value_depth}; }
};

}  // namespace brainyard
