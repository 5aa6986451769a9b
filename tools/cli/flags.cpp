#include "tools/cli/flags.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/value/suggest.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kHelpIndent = 34;
constexpr std::size_t kHelpTextWidth = 66;

CLI::Option* add_flag(CLI::App& app, const Setting& setting) {
  const std::string flag = "--" + setting.name;
  return (setting.placeholder.empty() ? app.add_flag(flag) : app.add_option(flag))->take_all();
}

// CLI11 wants the last word first, and would give "--name=" the next word as its value.
std::vector<std::string> words_for_cli11(const std::vector<std::string>& words) {
  std::vector<std::string> split;
  bool flags_ended = false;
  for (const std::string& word : words) {
    flags_ended |= word == "--";
    const bool is_empty = !flags_ended && word.starts_with("--") && word.find('=') == word.size() - 1;
    split.push_back(word.substr(0, word.size() - (is_empty ? 1 : 0)));
    if (is_empty) split.emplace_back();
  }
  return {split.rbegin(), split.rend()};
}

[[noreturn]] void refuse_missing_value(const Setting& setting) {
  throw UsageError(fmt::format("--{0} needs a value: --{0} {1}", setting.name, setting.placeholder));
}

void take_leftovers(std::vector<std::string> words, Settings& settings) {
  const auto end_of_flags = std::find(words.begin(), words.end(), "--");
  for (auto word = words.begin(); word != end_of_flags; ++word) {
    if (!word->starts_with('-') || *word == "-") continue;
    const std::string flag = word->substr(0, word->find('='));
    const std::string name = flag.substr(flag.starts_with("--") ? 2 : 1);
    throw UsageError(fmt::format("unknown option '{}'.{}", flag, suggest(name, settings.names(), "--")));
  }
  if (end_of_flags != words.end()) words.erase(end_of_flags);
  settings.take_arguments(std::move(words));
}

std::string wrapped(std::string text) {
  for (std::size_t start = 0; text.size() - start > kHelpTextWidth;) {
    const std::size_t cut = text.rfind(' ', start + kHelpTextWidth);
    if (cut == std::string::npos || cut < start) break;
    text[cut] = '\n';
    start = cut + 1;
  }
  return text;
}

}  // namespace

void read_flags(const std::vector<std::string>& words, Settings& settings) {
  CLI::App app;
  app.allow_extras()->set_help_flag();
  for (const Setting& setting : settings.all()) add_flag(app, setting);
  try {
    app.parse(words_for_cli11(words));
  } catch (const CLI::ParseError& error) {
    for (const Setting& setting : settings.all()) {
      if (!words.empty() && words.back() == "--" + setting.name) refuse_missing_value(setting);
    }
    throw UsageError(error.what());
  }
  for (Setting& setting : settings.all()) {
    for (const std::string& value : app["--" + setting.name]->results()) {
      if (value.starts_with("--") && std::count(words.begin(), words.end(), value) > 0)
        refuse_missing_value(setting);
      Settings::assign(setting, {value}, "--" + setting.name);
      setting.given_as_flag = true;
    }
  }
  take_leftovers(app.remaining(), settings);
}

std::string flags_help(Settings& settings) {
  std::vector<Setting> sorted = settings.all();
  const auto rank = [](const Setting& one) {
    return one.section == "Options" ? 0 : one.section == "Limits" ? 2 : 1;
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  CLI::App app;
  app.set_help_flag();
  for (const Setting& setting : sorted) {
    const std::string tail = setting.default_text.empty() ? "" : " (default " + setting.default_text + ")";
    CLI::Option* const option = add_flag(app, setting)->option_text(setting.placeholder);
    option->group(setting.section)->description(wrapped(setting.help + tail));
  }
  CLI::Formatter formatter;
  formatter.column_width(kHelpIndent);
  return boost::replace_all_copy(formatter.make_groups(&app, CLI::AppFormatMode::Normal), "\n\n\n", "\n\n");
}

}  // namespace brainyard
