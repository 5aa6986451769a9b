// A hash table from ids to words, whose entry for an id can be fetched ahead. Boost's takes two cache misses
// for a look-up, one after the other, and cannot be asked to start them early.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

namespace brainyard {

// No word may be 0.
class IdTable {
 public:
  // 0 if the id is not there.
  std::uint64_t find(std::uint64_t id) const {
    const std::uint64_t word = lines_[line_of(id)].find(id);
    return word != 0 ? word : find_elsewhere(id);
  }
  void prefetch(std::uint64_t id) const { __builtin_prefetch(&lines_[line_of(id)]); }
  // The id must not be there.
  void add(std::uint64_t id, std::uint64_t word);
  // These two give false, and do nothing, if it is not there.
  bool replace(std::uint64_t id, std::uint64_t word);
  bool erase(std::uint64_t id);

 private:
  // A cache line. An id lies in the one that it hashes to, in that one's twin, or else in `rest_`.
  struct alignas(64) Line {
    // With no branch, since the place cannot be predicted.
    std::uint64_t find(std::uint64_t id) const {
      std::uint64_t found = 0;
#pragma GCC unroll 4
      for (std::size_t at = 0; at < ids.size(); ++at) found |= words[at] & -std::uint64_t{ids[at] == id};
      return found;
    }

    std::array<std::uint64_t, 4> ids{};
    std::array<std::uint64_t, 4> words{};  // 0 in a free place.
  };

  std::size_t line_of(std::uint64_t id) const { return (id ^ id >> 32) * 0x9E3779B97F4A7C15 >> shift_; }
  std::uint64_t find_elsewhere(std::uint64_t id) const;
  std::uint64_t* word_in_lines(std::uint64_t id);
  void put(std::uint64_t id, std::uint64_t word);
  void grow();

  std::vector<Line> lines_ = std::vector<Line>(2);
  unsigned shift_ = 63;
  std::size_t size_ = 0;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> rest_;
};

}  // namespace brainyard
