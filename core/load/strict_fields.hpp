// Reads the fields of a JSON file whose shape is fixed, such as a scenario, a model or a stored report.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/load/json.hpp"

namespace brainyard {

// The first fault in a file.
struct FieldError : std::runtime_error {
  explicit FieldError(Diagnostic fault)
      : std::runtime_error(to_string(fault)), diagnostic(std::move(fault)) {}

  Diagnostic diagnostic;
};

// Whatever does not fit is thrown as a FieldError.
class StrictFields {
 public:
  StrictFields(std::string file, std::string_view bytes);

  const std::string& file() const { return file_; }
  const Json& root() const { return root_; }

  [[noreturn]] void refuse(const Json& place, std::string message) const;
  [[noreturn]] void refuse_value(const Json& json, std::string_view wanted) const;
  // Refuses a field that is not known or is given twice. `what` names the object: "a step".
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
  std::string file_;
  Json root_;
};

}  // namespace brainyard
