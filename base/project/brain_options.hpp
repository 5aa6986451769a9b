// The settings that every command that loads brains shares.
#pragma once

#include "base/project/read_project.hpp"
#include "base/settings/settings.hpp"
#include "core/load/project.hpp"

namespace brainyard {

// "max-agent-steps" for agent_steps.
std::string flag_of(const LimitInfo& limit);

struct BrainOptions {
  ProjectFolders folders;
  LoadOptions load;  // `workers` is --threads.

  // Declares --trees, --scripts, --threads, --unknown-leaves and the engine's limits.
  void declare(Settings& settings, std::size_t default_threads = 1);
};

}  // namespace brainyard
