// Reads the fields of a scenario or a stored report, and throws a message with the place of the first fault.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/load/json.hpp"

namespace brainyard::swarm {

class StrictFields {
 public:
  // Reads and parses the file.
  explicit StrictFields(std::string file);

  const std::string& file() const { return file_; }
  const Json& root() const { return root_; }

  [[noreturn]] void refuse(const Json& place, const std::string& message) const;
  // A slip in a name would otherwise make a test that checks nothing.
  void allow_only(const Json& object, std::string_view what,
                  const std::vector<std::string_view>& known) const;
  const Json& required(const Json& object, std::string_view name) const;

  // These take a member that may be absent. A lone item stands for a list of one.
  static std::span<const Json> list(const Json& json);
  std::span<const Json> members(const Json& json) const;
  std::string text(const Json& json) const;
  double number(const Json& json, double least, double most, double absent = 0) const;
  std::uint64_t whole(const Json& json, std::uint64_t least, std::uint64_t most,
                      std::uint64_t absent = 0) const;

 private:
  [[noreturn]] void refuse_value(const Json& json, const std::string& wanted) const;

  std::string file_;
  Json root_;
};

}  // namespace brainyard::swarm
