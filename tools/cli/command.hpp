// What a subcommand of `brainyard` is. To add one, write NAME_command.cpp in any folder of tools/, with
// `CommandSpec NAME_command() { return command_spec<MyCommand>("NAME", "summary", "example"); }`.
#pragma once

#include <memory>
#include <string_view>

#include "base/settings/settings.hpp"

namespace brainyard {

constexpr int kExitOk = 0;
constexpr int kExitFailed = 1;
constexpr int kExitUsage = 2;

class CliCommand {
 public:
  virtual ~CliCommand() = default;

  // Binds settings to members. It must do nothing else: it is also called to check a shared config file.
  virtual void declare(Settings& settings) = 0;
  // Gives the exit status. A UsageError ends the program with 2, and any other exception with 1.
  virtual int run(const Settings& settings) = 0;
};

struct CommandSpec {
  std::string_view name;
  std::string_view summary;  // One line, for the list of commands.
  std::string_view example;  // Whole command lines, one to a line.
  std::unique_ptr<CliCommand> (*make)();
};

template <class Implementation>
CommandSpec command_spec(std::string_view name, std::string_view summary, std::string_view example) {
  return {name, summary, example,
          []() -> std::unique_ptr<CliCommand> { return std::make_unique<Implementation>(); }};
}

// Writes a result to standard output and flushes it. Throws if it cannot be written.
void print(std::string_view text);
void print_line(std::string_view text);
// With a space for each control character, so that a user's text can neither add a line nor steer a terminal.
std::string without_controls(std::string_view text);

}  // namespace brainyard
