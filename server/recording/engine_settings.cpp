// Both ways go through the declarations of the flags, so a new limit is recorded, and checked when it is read
// back, without a line here.
#include "server/recording/engine_settings.hpp"

#include "base/project/brain_options.hpp"

namespace brainyard {
namespace {

bool decides_results(std::string_view flag) {
  return flag == "unknown-leaves" || (flag.starts_with("max-") && flag != "max-files");
}

}  // namespace

EngineSettings engine_settings(const LoadOptions& options) {
  BrainOptions brains{.load = options};
  Settings flags;
  brains.declare(flags);
  EngineSettings settings;
  for (const std::string_view name : flags.names()) {
    if (decides_results(name)) settings.emplace(name, flags.find(name)->default_text);
  }
  return settings;
}

EngineSettings settings_to_record(const LoadOptions& options) {
  EngineSettings settings = engine_settings(options);
  settings.emplace("maths", "sleef");
  return settings;
}

bool used_c_library_maths(const EngineSettings& settings) { return !settings.contains("maths"); }

LoadOptions load_options(const EngineSettings& settings) {
  BrainOptions brains;
  // A recording that does not name these was made before they existed.
  Limits& limits = brains.load.limits;
  limits.agent_work = limits.world_work = limits.runaway_agents = limits.world_bytes = kNoLimit;
  Settings flags;
  brains.declare(flags);
  try {
    for (const auto& [name, value] : settings) {
      Setting* const flag = decides_results(name) ? flags.find(name) : nullptr;
      if (flag) Settings::assign(*flag, {value}, "the recording's " + name);
    }
  } catch (const UsageError& error) {
    throw RecordingError(error.what());
  }
  return brains.load;
}

}  // namespace brainyard
