// The process's table of short strings that are never freed: at most 32,768, in under 3 MB. They are copied
// and compared as plain bits. Once it is full, further strings are ordinary ones, with the same results.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "core/value/value.hpp"

namespace brainyard {
namespace {

constexpr std::size_t kMostLastingStrings = 1 << 15;
// The rest is left for brains' own words, whatever games send.
constexpr std::size_t kMostRepeatedStrings = kMostLastingStrings / 4 * 3;
constexpr std::size_t kMostLastingProbes = 16;
constexpr std::uint32_t kSightingsToLast = 32;

// Entries are only ever added, so no lock is needed and no text can be in it twice.
constinit std::array<std::atomic<void*>, 2 * kMostLastingStrings> lasting_table{};
constinit std::atomic<std::size_t> lasting_count = 0;

template <class Word>
std::uint64_t word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

std::uint64_t hash_of_short(std::string_view text) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  const char* const bytes = text.data();
  const std::size_t size = text.size();
  std::uint64_t hash = size;
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8)
      hash = std::rotl((hash ^ word_at<std::uint64_t>(bytes + at)) * kOdd, 29);
    hash ^= word_at<std::uint64_t>(bytes + size - 8);
  } else if (size >= 4) {
    hash += word_at<std::uint32_t>(bytes) << 32 ^ word_at<std::uint32_t>(bytes + size - 4) << 3;
  } else {
    for (const char byte : text) hash = hash << 8 | static_cast<unsigned char>(byte);
  }
  return (hash ^ hash >> 32) * kOdd;
}

// Remembers one recent string for each slot, so names that are many or rare never get far.
bool has_been_seen_often(std::uint64_t hash) {
  struct Sightings {
    std::uint32_t mark;
    std::uint32_t count;
  };
  static constinit thread_local std::array<Sightings, 256> recent{};
  Sightings& seen = recent[hash >> 56];
  const auto mark = static_cast<std::uint32_t>(hash >> 24);
  if (seen.mark != mark) seen = {mark, 0};
  return ++seen.count >= kSightingsToLast;
}

}  // namespace

Value Value::find_lasting(std::string_view text, std::uint64_t hash, std::size_t most_kept) {
  for (std::size_t probe = 0; probe < kMostLastingProbes; ++probe) {
    std::atomic<void*>& entry = lasting_table[((hash >> 48) + probe) % lasting_table.size()];
    void* known = entry.load(std::memory_order_acquire);
    if (!known) {
      if (lasting_count.load(std::memory_order_relaxed) >= most_kept) break;
      Value fresh = counted_string(text);
      if (!fresh.is_sendable()) break;
      if (entry.compare_exchange_strong(known, fresh.box(), std::memory_order_acq_rel)) {
        lasting_count.fetch_add(1, std::memory_order_relaxed);
        fresh.bits_ |= kLastingShape;
        return fresh;
      }
    }
    Value found = view(kLastingShape, static_cast<const std::uint64_t*>(known));
    if (found.as_string() == text) return found;
  }
  return {};
}

Value Value::string(std::string_view text) {
  Value found = text.size() <= kLongestLastingString ? find_lasting(text, hash_of_short(text), 0) : Value();
  return found.is_null() ? counted_string(text) : std::move(found);
}

Value Value::lasting_string(std::string_view text) {
  if (text.size() > kLongestLastingString) return counted_string(text);
  Value found = find_lasting(text, hash_of_short(text), kMostLastingStrings);
  return found.is_null() ? counted_string(text) : std::move(found);
}

Value Value::repeated_string(std::string_view text) {
  if (text.size() > kLongestLastingString) return counted_string(text);
  const std::uint64_t hash = hash_of_short(text);
  Value found = find_lasting(text, hash, 0);
  if (found.is_null() && has_been_seen_often(hash)) found = find_lasting(text, hash, kMostRepeatedStrings);
  return found.is_null() ? counted_string(text) : std::move(found);
}

const std::array<Value, 3>& axis_names() {
  static const std::array kNames{Value::lasting_string("x"), Value::lasting_string("y"),
                                 Value::lasting_string("z")};
  return kNames;
}

namespace {
// Views of maps rely on these, so they are entered before the table can fill.
[[maybe_unused]] const auto& axes_entered = axis_names();  // NOLINT(cert-err58-cpp)
}  // namespace

}  // namespace brainyard
