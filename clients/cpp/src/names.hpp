// Maps whose keys are text, and the `names` of one tick.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <string_view>

#include "clients/cpp/src/encode.hpp"

namespace brainyard::game {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return boost::hash<std::string_view>()(text); }
};

template <class T>
using ByText = boost::unordered_flat_map<std::string, T, TextHash, std::equal_to<>>;

class TickNames {
 public:
  std::uint32_t operator[](std::string_view name) {
    if (const auto found = indexes_.find(name); found != indexes_.end()) return found->second;
    put_bytes(fields_, protobuf::ChangesField::kNames, name);
    const auto index = static_cast<std::uint32_t>(indexes_.size());
    indexes_.emplace(name, index);
    return index;
  }

  const std::string& fields() const { return fields_; }
  void clear() {
    indexes_.clear();
    fields_.clear();
  }

 private:
  ByText<std::uint32_t> indexes_;
  std::string fields_;
};

}  // namespace brainyard::game
