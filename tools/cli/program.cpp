#include "tools/cli/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/log/log.hpp"
#include "base/settings/program_version.hpp"
#include "core/value/suggest.hpp"
#include "tools/cli/config_file.hpp"
#include "tools/cli/flags.hpp"

namespace brainyard {
namespace {

using Commands = std::vector<CommandSpec>;

// A command with its own settings and those that every command has.
struct Invocation {
  explicit Invocation(const CommandSpec& spec) : command(spec.make()) {
    command->declare(settings);
    settings.section("General");
    settings.text("config", "FILE", "A TOML file of settings", config);
    settings.choice("log-format", {"text", "json"}, "The form of log lines on standard error", log_format);
    settings.choice("log-level", {"debug", "info", "warn", "error"}, "The least level to log", log_level);
  }

  std::unique_ptr<CliCommand> command;
  Settings settings;
  std::string config;
  std::string log_format = "text";
  std::string log_level = "info";
};

std::vector<std::string_view> names_of(const Commands& commands) {
  std::vector<std::string_view> names;
  for (const CommandSpec& spec : commands) names.push_back(spec.name);
  return names;
}

const CommandSpec& find_command(const Commands& commands, std::string_view name) {
  for (const CommandSpec& spec : commands) {
    if (spec.name == name) return spec;
  }
  throw UsageError(fmt::format("unknown command '{}'.{}", name, suggest(name, names_of(commands))));
}

std::string overview(const Commands& commands) {
  std::string text =
      "brainyard runs behavior trees for game servers.\n\nUsage: brainyard COMMAND [OPTIONS]\n\n";
  std::size_t widest = 0;
  for (const CommandSpec& spec : commands) widest = std::max(widest, spec.name.size());
  for (const CommandSpec& spec : commands)
    text += fmt::format("  {:<{}}  {}\n", spec.name, widest, spec.summary);
  return text + "\nFor a command's options and an example: brainyard COMMAND --help\n";
}

std::string command_help(const CommandSpec& spec, Settings& settings) {
  std::string example = "  ";
  for (const char letter : spec.example) example += letter == '\n' ? "\n  " : std::string(1, letter);
  const std::string& arguments = settings.arguments_usage();
  return fmt::format(
      "{}\n\nUsage: brainyard {} [OPTIONS]{}\n\nExample:\n{}\n{}\n"
      "Each option is also a variable (--log-level is BRAINYARD_LOG_LEVEL) and a line of the config file.\n",
      spec.summary, spec.name, arguments.empty() ? "" : " " + arguments, example, flags_help(settings));
}

bool is_help_flag(const std::string& word) { return word == "--help" || word == "-h"; }

int invoke_command(const Commands& commands, const CommandSpec& spec, const std::vector<std::string>& words) {
  Invocation call(spec);
  if (std::any_of(words.begin(), std::find(words.begin(), words.end(), "--"), is_help_flag)) {
    print(command_help(spec, call.settings));
    return kExitOk;
  }
  read_flags(words, call.settings);
  call.settings.read_environment();
  if (!call.config.empty()) {
    const auto settings_of = [&commands](std::string_view name) {
      const Invocation other(find_command(commands, name));
      const std::vector<std::string_view> names = other.settings.names();
      return std::vector<std::string>(names.begin(), names.end());
    };
    read_config_file(call.config, spec.name, call.settings, settings_of, names_of(commands));
  }
  configure_log(call.log_format == "json" ? LogFormat::kJson : LogFormat::kText,
                log_level_named(call.log_level));
  call.settings.finish();
  return call.command->run(call.settings);
}

void print_problem(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void print_line(std::string_view text) { print(std::string(text) + "\n"); }

std::string without_controls(std::string_view text) {
  std::string safe(text);
  std::replace_if(
      safe.begin(), safe.end(), [](unsigned char code) { return code < ' ' || code == 0x7F; }, ' ');
  return safe;
}

int run_program(Commands commands, std::vector<std::string> words) {
  std::sort(commands.begin(), commands.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  if (words.empty()) {
    print_problem(overview(commands));
    return kExitUsage;
  }
  if (words[0] == "help" && words.size() > 1) words = {words[1], "--help"};
  std::string called = "brainyard";
  try {
    if (words[0] == "help" || is_help_flag(words[0])) {
      print(overview(commands));
      return kExitOk;
    }
    if (words[0] == "--version") {
      print_line(fmt::format("brainyard {}", program_version()));
      return kExitOk;
    }
    const CommandSpec& spec = find_command(commands, words[0]);
    called += " " + words[0];
    return invoke_command(commands, spec, {words.begin() + 1, words.end()});
  } catch (const UsageError& error) {
    print_problem(fmt::format("{}: {}\nSee '{} --help'.\n", called, error.what(), called));
    return kExitUsage;
  } catch (const std::exception& error) {
    log_error("{}", error.what());
    return kExitFailed;
  }
}

}  // namespace brainyard
