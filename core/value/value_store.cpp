#include "core/value/value_store.hpp"

#include <cmath>

namespace brainyard {
namespace {

constexpr std::size_t kFirstStoreWords = 64;
constexpr std::size_t kStoreDoublings = 9;

bool all_finite(std::span<const double> numbers) {
  return std::all_of(numbers.begin(), numbers.end(), [](double number) { return std::isfinite(number); });
}

}  // namespace

void ValueStore::swap(ValueStore& other) noexcept {
  std::swap(blocks_, other.blocks_);
  std::swap(blocks_used_, other.blocks_used_);
  std::swap(next_, other.next_);
  std::swap(end_, other.end_);
}

void ValueStore::clear() {
  blocks_.resize(std::min(blocks_.size(), 2 * blocks_used_ + kStoreDoublings));
  blocks_used_ = 0;
  next_ = end_ = nullptr;
}

void ValueStore::open_block(std::size_t words) {
  if (blocks_used_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[blocks_used_];
  if (block.size < words) {
    // With some to spare, as the next message's column may be a little longer.
    const std::size_t size =
        std::max(words + words / 4, kFirstStoreWords << std::min(blocks_used_, kStoreDoublings));
    block = {std::make_unique_for_overwrite<std::uint64_t[]>(size), size};
  }
  ++blocks_used_;
  next_ = block.words.get();
  end_ = next_ + block.size;
}

Value ValueStore::list(std::span<const double> numbers) {
  if (numbers.size() < 2 || numbers.size() > 4 || !all_finite(numbers)) {
    std::vector<Value> items(numbers.size());
    std::transform(numbers.begin(), numbers.end(), items.begin(), Value::number);
    return Value::list_from(items);
  }
  std::uint64_t* const words = take(numbers.size());
  for (std::size_t at = 0; at < numbers.size(); ++at) words[at] = std::bit_cast<std::uint64_t>(numbers[at]);
  return Value::view(Value::list_shape(numbers.size()), words);
}

Value ValueStore::axes(std::span<const double> numbers) {
  const std::array<Value, 3>& names = axis_names();
  if (!all_finite(numbers)) {
    std::array<MapEntry, 3> entries;
    for (std::size_t at = 0; at < numbers.size(); ++at) entries[at] = {names[at], Value::number(numbers[at])};
    return Value::map_from(std::span(entries).first(numbers.size()));
  }
  std::uint64_t* const words = take(2 * numbers.size());
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    words[2 * at] = names[at].bits();
    words[2 * at + 1] = std::bit_cast<std::uint64_t>(numbers[at]);
  }
  return Value::view(Value::map_shape(numbers.size()), words);
}

}  // namespace brainyard
