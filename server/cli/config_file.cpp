#include "server/cli/config_file.hpp"

#include <fmt/core.h>

#define TOML_ENABLE_FORMATTERS 0
// toml++ 3.3 asserts what a slip such as "[:serve]" makes untrue, and under NDEBUG it lets the compiler
// assume the same. Without either, it goes on to report the error.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>

#include "server/project/files.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kConfigBytes = 1 << 20;

std::string setting_name(std::string_view key) {
  std::string name(key);
  std::replace(name.begin(), name.end(), '_', '-');
  return name;
}

std::string scalar_text(const toml::node& node, const std::string& source) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  throw UsageError(source + " must be a string, a number or a boolean");
}

// Checks each line's name against `known`, and applies it if there are `settings`.
void read_config_lines(const toml::table& table, const std::string& path,
                       const std::vector<std::string>& known, Settings* settings) {
  for (const auto& [key, node] : table) {
    const std::string name = setting_name(key.str());
    const std::string place = fmt::format("{}:{}", path, key.source().begin.line);
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      throw UsageError(fmt::format("{}: unknown setting '{}'.{}", place, key.str(),
                                   suggest(name, {known.begin(), known.end()})));
    }
    Setting* setting = settings ? settings->find(name) : nullptr;
    if (!setting || setting->given) continue;
    const std::string source = fmt::format("{}: {}", place, key.str());
    std::vector<std::string> values;
    if (const toml::array* items = node.as_array()) {
      for (const toml::node& item : *items) values.push_back(scalar_text(item, source));
    } else {
      values.push_back(scalar_text(node, source));
    }
    Settings::assign(*setting, values, source);
  }
}

toml::table parse_config(const std::string& path) {
  const FileContent content = read_file(path, kConfigBytes);
  if (!content.error.empty()) throw UsageError(fmt::format("{}: {}", path, content.error));
  try {
    return toml::parse(content.bytes, path);
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw UsageError(fmt::format("{}:{}:{}: {}", path, at.line, at.column, error.description()));
  }
}

}  // namespace

void read_config_file(const std::string& path, std::string_view command, Settings& settings,
                      const std::function<std::vector<std::string>(std::string_view)>& settings_of,
                      const std::vector<std::string_view>& commands) {
  toml::table file = parse_config(path);
  std::vector<std::string> all_names;
  for (const std::string_view name : commands) {
    const std::vector<std::string> names = settings_of(name);
    all_names.insert(all_names.end(), names.begin(), names.end());
    if (const toml::table* section = file[name].as_table()) {
      read_config_lines(*section, path, names, name == command ? &settings : nullptr);
      file.erase(name);
    }
  }
  for (const auto& [key, node] : file) {
    if (!node.is_table()) continue;
    throw UsageError(fmt::format("{}:{}: [{}] is not a command.{}", path, key.source().begin.line, key.str(),
                                 suggest(key.str(), commands)));
  }
  read_config_lines(file, path, all_names, &settings);
}

}  // namespace brainyard
