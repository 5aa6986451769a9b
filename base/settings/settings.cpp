#include "base/settings/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>

#include "core/load/fields.hpp"
#include "core/value/text.hpp"

namespace brainyard {
namespace {

struct SizeUnit {
  std::string_view suffix;
  unsigned shift;
};
constexpr std::array<SizeUnit, 3> kSizeUnits = {{{"GiB", 30}, {"MiB", 20}, {"KiB", 10}}};

std::optional<std::uint64_t> parse_size(std::string_view text) {
  text = trim_spaces(text);
  for (const SizeUnit& unit : kSizeUnits) {
    if (!text.ends_with(unit.suffix)) continue;
    const auto count =
        parse_count(text.substr(0, text.size() - unit.suffix.size()), UINT64_MAX >> unit.shift);
    if (!count) return std::nullopt;
    return *count << unit.shift;
  }
  return parse_count(text);
}

std::string size_text(std::uint64_t bytes) {
  for (const SizeUnit& unit : kSizeUnits) {
    if (bytes != 0 && bytes % (1ULL << unit.shift) == 0) {
      return fmt::format("{}{}", bytes >> unit.shift, unit.suffix);
    }
  }
  return std::to_string(bytes);
}

std::uint64_t within(std::optional<std::uint64_t> count, std::uint64_t least, std::uint64_t most,
                     std::string_view kind) {
  if (count && *count >= least && *count <= most) return *count;
  throw UsageError(most == UINT64_MAX ? fmt::format("expected {}, at least {}", kind, least)
                                      : fmt::format("expected {}, from {} to {}", kind, least, most));
}

bool parse_switch(std::string_view given) {
  if (const std::optional<bool> truth = loose_bool(Value::string(given))) return *truth;
  throw UsageError("expected true or false");
}

std::string variable_of(const Setting& setting) {
  return "BRAINYARD_" + boost::to_upper_copy(boost::replace_all_copy(setting.name, "-", "_"));
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> items;
  boost::split(items, text, [](char letter) { return letter == ','; });
  for (std::string& item : items) item = std::string(trim_spaces(item));
  std::erase(items, "");
  return items;
}

}  // namespace

std::optional<std::uint64_t> parse_count(std::string_view text, std::uint64_t most) {
  const std::optional<std::uint64_t> count = parse_number(trim_spaces(text)).value_or(Value()).to_unsigned();
  return count <= most ? count : std::nullopt;
}

Address parse_address(std::string_view text) {
  text = trim_spaces(text);
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos) {
    std::string_view host = text.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) host = host.substr(1, host.size() - 2);
    const auto port = parse_count(text.substr(colon + 1), UINT16_MAX);
    if (port && !host.empty() && (bracketed || host.find(':') == std::string::npos)) {
      return {std::string(host), static_cast<std::uint16_t>(*port)};
    }
  }
  throw UsageError("expected HOST:PORT, such as 127.0.0.1:7400 or [::1]:7400");
}

std::string to_string(const Address& address) {
  return address.host.find(':') == std::string::npos ? fmt::format("{}:{}", address.host, address.port)
                                                     : fmt::format("[{}]:{}", address.host, address.port);
}

void Settings::add(Setting setting) {
  if (find(setting.name)) throw std::logic_error("the setting " + setting.name + " is declared twice");
  setting.section = section_;
  settings_.push_back(std::move(setting));
}

void Settings::flag(Text name, Text help, bool& target) {
  add({std::string(name), "", std::string(help), target ? "true" : "", "",
       [&target](Text text) { target = parse_switch(text); }});
}

void Settings::text(Text name, Text placeholder, Text help, std::string& target) {
  add({std::string(name), std::string(placeholder), std::string(help), target, "",
       [&target](Text text) { target = text; }});
}

void Settings::texts(Text name, Text placeholder, Text help, std::vector<std::string>& target) {
  const std::string defaults = fmt::to_string(fmt::join(target, ","));
  auto append = [&target, replaced = false](Text text) mutable {
    if (!std::exchange(replaced, true)) target.clear();
    target.emplace_back(text);
  };
  add({std::string(name), std::string(placeholder), std::string(help), defaults, "", append, true});
}

void Settings::choice(Text name, std::vector<Text> choices, Text help, std::string& target) {
  const std::string placeholder = fmt::to_string(fmt::join(choices, "|"));
  std::vector<std::string> kept(choices.begin(), choices.end());
  add({std::string(name), placeholder, std::string(help), target, "",
       [&target, kept, placeholder](Text text) {
         if (std::find(kept.begin(), kept.end(), trim_spaces(text)) == kept.end()) {
           throw UsageError(
               fmt::format("expected {}.{}", placeholder, suggest(text, {kept.begin(), kept.end()})));
         }
         target = trim_spaces(text);
       }});
}

void Settings::count(Text name, Text help, Count& target, Count least, Count most) {
  add({std::string(name), "N", std::string(help), std::to_string(target), "",
       [&target, least, most](Text text) {
         target = within(parse_count(text), least, most, "a whole number");
       }});
}

void Settings::bytes(Text name, Text help, Count& target, Count least, Count most) {
  add({std::string(name), "SIZE", std::string(help), size_text(target), "",
       [&target, least, most](Text text) {
         target = within(parse_size(text), least, most, "a size such as 4096 or 64MiB");
       }});
}

void Settings::number(Text name, Text placeholder, Text help, double& target, double least, double most) {
  add({std::string(name), std::string(placeholder), std::string(help), fmt::format("{}", target), "",
       [&target, least, most](Text text) {
         const std::optional<Value> number = parse_number(trim_spaces(text));
         if (!number || number->to_double() < least || number->to_double() > most) {
           throw UsageError(fmt::format("expected a number from {} to {}", least, most));
         }
         target = number->to_double();
       }});
}

void Settings::address(Text name, Text help, Address& target) {
  add({std::string(name), "HOST:PORT", std::string(help), target.host.empty() ? "" : to_string(target), "",
       [&target](Text text) { target = parse_address(text); }});
}

void Settings::arguments(Text usage, std::vector<std::string>& target, std::size_t least, std::size_t most) {
  arguments_usage_ = usage;
  arguments_ = &target;
  least_arguments_ = least;
  most_arguments_ = most;
}

bool Settings::given(Text name) const {
  return std::any_of(settings_.begin(), settings_.end(),
                     [name](const Setting& setting) { return setting.name == name && setting.given; });
}

bool Settings::given_as_flag(Text name) const {
  return std::any_of(settings_.begin(), settings_.end(), [name](const Setting& setting) {
    return setting.name == name && setting.given_as_flag;
  });
}

Setting* Settings::find(Text name) {
  const auto found = std::ranges::find(settings_, name, &Setting::name);
  return found == settings_.end() ? nullptr : &*found;
}

std::vector<std::string_view> Settings::names() const {
  std::vector<Text> names;
  names.reserve(settings_.size());
  for (const Setting& setting : settings_) names.emplace_back(setting.name);
  return names;
}

void Settings::assign(Setting& setting, const std::vector<std::string>& values, Text source) {
  if (values.size() != 1 && !setting.repeats) throw UsageError(fmt::format("{} takes one value", source));
  for (const std::string& value : values) {
    try {
      setting.assign(value);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{} is '{}': {}", source, value, error.what()));
    }
  }
  setting.given = true;
}

void Settings::take_arguments(std::vector<std::string> words) {
  if (words.size() > most_arguments_) {
    throw UsageError(fmt::format("unexpected argument '{}'", words[most_arguments_]));
  }
  if (words.size() < least_arguments_) throw UsageError("expected " + arguments_usage_);
  if (!words.empty()) *arguments_ = std::move(words);
}

void Settings::read_environment() {
  for (Setting& setting : settings_) {
    const std::string variable = variable_of(setting);
    const char* value = std::getenv(variable.c_str());
    if (setting.given || !value || !*value) continue;
    assign(setting, setting.repeats ? split_at_commas(value) : std::vector<std::string>{value}, variable);
  }
}

void Settings::finish() {
  for (const auto& step : steps_) step();
}

}  // namespace brainyard
