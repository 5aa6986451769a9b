#include "core/value/name_table.hpp"

namespace brainyard {
namespace {

// A table this small is searched, not hashed, so a message's few names cost no allocation.
constexpr std::size_t kSearchedNames = 12;

}  // namespace

std::uint32_t NameTable::intern(std::string_view name) {
  if (const auto known = find(name)) return *known;
  names_.emplace_back(name);
  if (names_.size() > kSearchedNames) {
    for (auto index = static_cast<std::uint32_t>(indexes_.size()); index < size(); ++index) {
      indexes_.emplace(names_[index], index);
    }
  }
  return size() - 1;
}

std::optional<std::uint32_t> NameTable::find(std::string_view name) const {
  if (names_.size() > kSearchedNames) {
    const auto found = indexes_.find(name);
    return found == indexes_.end() ? std::nullopt : std::optional(found->second);
  }
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (names_[index] == name) return index;
  }
  return std::nullopt;
}

void NameTable::clear() {
  names_.clear();
  if (!indexes_.empty()) indexes_ = {};
}

}  // namespace brainyard
