// The words of the scenario suite's driver protocol: see clients/scenarios/README.md.
#pragma once

#include <brainyard/client.hpp>
#include <sstream>

namespace driver {

using brainyard::game::Value;

class Words {
 public:
  explicit Words(const std::string& line) : stream_(line) {}

  // Empty at the end.
  std::string word() {
    std::string next;
    std::getline(stream_, next, ' ');
    return next;
  }
  std::uint64_t id() { return std::stoull(word()); }

  Value value() {
    const std::string next = word();
    const std::string rest = next.substr(1);
    std::string text;
    std::vector<Value> items;
    std::vector<Value::Entry> entries;
    switch (next[0]) {
      case 'n':
        return {};
      case 'i':
        return rest[0] == '-' ? Value(std::stoll(rest)) : Value(std::stoull(rest));
      case 'd':
        return std::strtod(rest.c_str(), nullptr);
      case 's':
        for (std::size_t at = 0; at < rest.size(); at += 2)
          text += static_cast<char>(digit(rest[at]) * 16 + digit(rest[at + 1]));
        return text;
      case 'l':
        for (int left = std::stoi(rest); left > 0; --left) items.push_back(value());
        return Value::list(items);
      case 'm':
        for (int left = std::stoi(rest); left > 0; --left) entries.push_back({value(), value()});
        return Value::map(entries);
      default:
        return next == "t";
    }
  }

 private:
  static int digit(char hex) { return hex <= '9' ? hex - '0' : hex - 'a' + 10; }

  std::istringstream stream_;
};

inline std::string words_of(const Value& value) {
  std::string out;
  switch (value.type()) {
    case Value::Type::kNull:
      return "n";
    case Value::Type::kBool:
      return value.as_bool() ? "t" : "f";
    case Value::Type::kDouble:
      return "d" + to_string(value);
    case Value::Type::kText:
      for (const unsigned char byte : value.as_text())
        out += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
      return "s" + out;
    case Value::Type::kList:
      for (const Value& item : value.as_list()) out += " " + words_of(item);
      return "l" + std::to_string(value.as_list().size()) + out;
    case Value::Type::kMap:
      for (const auto& [key, item] : value.as_map()) out += " " + words_of(key) + " " + words_of(item);
      return "m" + std::to_string(value.as_map().size()) + out;
    default:
      return "i" + to_string(value);
  }
}

}  // namespace driver
