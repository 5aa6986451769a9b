#include "core/engine/id_table.hpp"

#include <utility>

#include "core/engine/column_memory.hpp"

namespace brainyard {

std::uint64_t IdTable::find_elsewhere(std::uint64_t id) const {
  if (const std::uint64_t word = lines_[line_of(id) ^ 1].find(id)) return word;
  const auto found = rest_.find(id);
  return found == rest_.end() ? 0 : found->second;
}

std::uint64_t* IdTable::word_in_lines(std::uint64_t id) {
  for (Line* line : {&lines_[line_of(id)], &lines_[line_of(id) ^ 1]}) {
    for (std::size_t at = 0; at < line->ids.size(); ++at) {
      if (line->ids[at] == id && line->words[at] != 0) return &line->words[at];
    }
  }
  return nullptr;
}

void IdTable::put(std::uint64_t id, std::uint64_t word) {
  for (Line* line : {&lines_[line_of(id)], &lines_[line_of(id) ^ 1]}) {
    for (std::size_t at = 0; at < line->ids.size(); ++at) {
      if (line->words[at] != 0) continue;
      line->ids[at] = id;
      line->words[at] = word;
      return;
    }
  }
  rest_.emplace(id, word);
}

// Built apart, so that a failed allocation loses nothing.
void IdTable::grow() {
  IdTable larger;
  larger.lines_.reserve(2 * lines_.size());
  ask_for_huge_pages(larger.lines_.data(), 2 * lines_.size() * sizeof(Line));
  larger.lines_.resize(2 * lines_.size());
  larger.shift_ = shift_ - 1;
  larger.size_ = size_;
  for (const Line& line : lines_) {
    for (std::size_t at = 0; at < line.ids.size(); ++at) {
      if (line.words[at] != 0) larger.put(line.ids[at], line.words[at]);
    }
  }
  for (const auto& [id, word] : rest_) larger.put(id, word);
  *this = std::move(larger);
}

void IdTable::add(std::uint64_t id, std::uint64_t word) {
  if (2 * size_ >= 5 * lines_.size()) grow();
  put(id, word);
  ++size_;
}

bool IdTable::replace(std::uint64_t id, std::uint64_t word) {
  std::uint64_t* known = word_in_lines(id);
  if (const auto found = known ? rest_.end() : rest_.find(id); found != rest_.end()) known = &found->second;
  if (known) *known = word;
  return known != nullptr;
}

bool IdTable::erase(std::uint64_t id) {
  std::uint64_t* const known = word_in_lines(id);
  if (!known && rest_.erase(id) == 0) return false;
  if (known) *known = 0;
  --size_;
  return true;
}

}  // namespace brainyard
