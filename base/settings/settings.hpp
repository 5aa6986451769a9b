// A command's settings. Each is declared once, and may then be given as a flag (--max-agents), a variable
// (BRAINYARD_MAX_AGENTS) or a line of the config file (max-agents), in that order of strength.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace brainyard {

// The command was called wrongly: exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// HOST:PORT, with an IPv6 host in brackets.
struct Address {
  std::string host;
  std::uint16_t port = 0;
};

// Nothing unless it is a whole number up to `most`.
std::optional<std::uint64_t> parse_count(std::string_view text, std::uint64_t most = UINT64_MAX);
Address parse_address(std::string_view text);  // Throws UsageError.
std::string to_string(const Address& address);

struct Setting {
  std::string name;
  std::string placeholder;  // Empty for a switch.
  std::string help;
  std::string default_text;
  std::string section;
  std::function<void(std::string_view)> assign;  // Throws UsageError, saying what it expects.
  bool repeats = false;
  bool given = false;
  bool given_as_flag = false;
};

// A target's value at the time of declaring is its default. Targets must outlast the Settings.
class Settings {
 public:
  using Text = std::string_view;
  using Count = std::uint64_t;

  void flag(Text name, Text help, bool& target);
  void text(Text name, Text placeholder, Text help, std::string& target);
  // May be repeated; commas separate the items of a variable. What is given replaces the default.
  void texts(Text name, Text placeholder, Text help, std::vector<std::string>& target);
  void choice(Text name, std::vector<Text> choices, Text help, std::string& target);
  void count(Text name, Text help, Count& target, Count least = 0, Count most = UINT64_MAX);
  // Also takes the suffixes KiB, MiB and GiB.
  void bytes(Text name, Text help, Count& target, Count least = 0, Count most = UINT64_MAX);
  void number(Text name, Text placeholder, Text help, double& target, double least = 0, double most = 1e9);
  void address(Text name, Text help, Address& target);
  void add(Setting setting);

  // The words that are not flags, such as arguments("[FILE...]", files, 0, SIZE_MAX).
  void arguments(Text usage, std::vector<std::string>& target, std::size_t least, std::size_t most);
  // Puts the settings that follow under a heading of their own in --help.
  void section(Text heading) { section_ = heading; }
  // Runs once every source has been read, and before the command does.
  void after_parsing(std::function<void()> step) { steps_.push_back(std::move(step)); }

  // Whether any source named the setting.
  bool given(Text name) const;
  // Whether the command line did: the other sources may be meant for other calls too.
  bool given_as_flag(Text name) const;

  // The rest is for the program's own start-up.
  Setting* find(Text name);
  std::vector<Text> names() const;
  std::vector<Setting>& all() { return settings_; }
  void take_arguments(std::vector<std::string> words);
  void read_environment();
  // Gives a setting values from `source`, which is named in errors.
  static void assign(Setting& setting, const std::vector<std::string>& values, Text source);
  void finish();
  const std::string& arguments_usage() const { return arguments_usage_; }

 private:
  std::vector<Setting> settings_;
  std::vector<std::function<void()>> steps_;
  std::string section_ = "Options";
  std::string arguments_usage_;
  std::vector<std::string>* arguments_ = nullptr;
  std::size_t least_arguments_ = 0;
  std::size_t most_arguments_ = 0;
};

}  // namespace brainyard
