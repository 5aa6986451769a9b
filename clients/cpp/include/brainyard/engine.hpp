// The brains in the game's own process, with no server. docs/embedding.md says how it behaves.
#pragma once

#include <map>

#include "brainyard/client.hpp"

namespace brainyard::game {

// A fault in a tree or script, or a warning about one.
struct Problem {
  bool is_error = true;
  std::string file;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  std::string text;  // As `brainyard check` prints it, with the place and the node.
};

struct LoadError : std::runtime_error {
  explicit LoadError(std::vector<Problem> found);

  std::vector<Problem> problems;
};

struct LogEntry {
  std::string_view level;  // "debug", "info", "warn" or "error".
  std::optional<AgentId> agent;
  std::string_view text;
};

struct EngineOptions {
  std::string trees = "trees";
  std::string scripts = "scripts";  // It need not exist.
  std::size_t threads = 1;          // That share a tick, counting the caller's.
  bool unknown_leaves_are_commands = false;
  std::map<std::string, std::uint64_t> limits = {};  // Such as {"agent_steps", 1000}.
  std::size_t max_events = 100000;
  // Gets what trees and scripts log, inside tick(), and may not use the engine. By default, all but "debug"
  // goes to standard error.
  std::function<void(const LogEntry&)> log = {};
};

// One thread at a time uses an engine and its worlds. They may outlive it.
class Engine {
 public:
  // Throws LoadError, or std::invalid_argument for a bad option.
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  // Reads the folders again. True if they had changed: each world then moves over at its next tick. Throws
  // LoadError, and keeps the version that it has, if they have an error or lack a tree that an agent runs.
  bool reload();
  const std::string& version() const;
  const std::vector<Problem>& warnings() const;
  std::vector<std::string> trees() const;

  // An empty world. Its tick() runs the brains, and the next poll() hands out their commands.
  World create_world(std::uint64_t seed = 0);
  // The world as of its last tick, with the files that it runs. Throws std::logic_error if it is not an
  // engine's, is closed, or has commands that have not been polled.
  static std::string save(const World& world);
  // Throws std::invalid_argument if the bytes are damaged or of a newer format, or LoadError.
  World restore(std::string_view saved);

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
};

}  // namespace brainyard::game
