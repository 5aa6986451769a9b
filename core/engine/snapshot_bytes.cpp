#include "core/engine/snapshot_bytes.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "core/engine/value_pool.hpp"

namespace brainyard {
namespace {

enum ValueTag : std::uint8_t {
  kNullTag,
  kFalseTag,
  kTrueTag,
  kNaturalTag,
  kNegativeTag,
  kDoubleTag,
  kStringTag,
  kListTag,
  kMapTag,
  kPooledTag,
};

// Far past any sensible value_depth, and far short of the stack.
constexpr unsigned kDeepestStoredValue = 1000;
constexpr std::size_t kChecksumBytes = 8;

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    bits |= std::uint64_t{static_cast<unsigned char>(bytes[at])} << 8 * at;
  return bits;
}

constexpr std::size_t kLongestNumber = 10;
constexpr std::size_t kRowsAtOnce = 256;

// It may write up to kLongestNumber bytes, whatever the number's length.
char* put_number(char* at, std::uint64_t number) {
  if (number >> 56) {
    for (; number >= 0x80; number >>= 7) *at++ = static_cast<char>(number | 0x80);
    *at = static_cast<char>(number);
    return at + 1;
  }
  // Without branches, as the lengths in a column are as good as random.
  const auto more = static_cast<unsigned>(std::bit_width(number | 1) - 1) / 7;
  number = (number & 0x0FFFFFFF) | (number << 4 & 0x0FFFFFFF00000000);
  number = (number & 0x00003FFF00003FFF) | (number << 2 & 0x3FFF00003FFF0000);
  number = (number & 0x007F007F007F007F) | (number << 1 & 0x7F007F007F007F00);
  number |= 0x8080808080808080 & ((1ULL << 8 * more) - 1);
  std::memcpy(at, &number, sizeof number);
  return at + more + 1;
}
static_assert(std::endian::native == std::endian::little);

}  // namespace

ByteWriter::ByteWriter(const StoredFormat& format) : bytes_(format.magic) { number(format.version); }

void ByteWriter::fixed(std::uint64_t bits) {
  char bytes[8];
  for (unsigned at = 0; at < 8; ++at) bytes[at] = static_cast<char>(bits >> 8 * at);
  bytes_.append(bytes, sizeof bytes);
}

void ByteWriter::text(std::string_view text) {
  number(text.size());
  bytes_ += text;
}

void ByteWriter::value(const Value& value) {
  if (!pool_ || !ValuePool::is_worth_it(value)) return whole_value(value);
  number(kPooledTag);
  number(pool_->add(value));
}

void ByteWriter::append(const ValuePool& pool) {
  bytes_ += pool.bytes();
  fixed(pool.bytes().size());
}

void ByteWriter::whole_value(const Value& value) {
  if (value.is_integer()) {
    const __int128 integer = value.as_integer();
    number(integer < 0 ? kNegativeTag : kNaturalTag);
    number(static_cast<std::uint64_t>(integer < 0 ? -(integer + 1) : integer));
  } else if (value.is_number()) {
    number(kDoubleTag);
    fixed(value.bits());
  } else if (value.is_string()) {
    number(kStringTag);
    text(value.as_string());
  } else if (value.is_list()) {
    number(kListTag);
    number(value.as_list().size());
    for (const Value& item : value.as_list()) this->value(item);
  } else if (value.is_map()) {
    number(kMapTag);
    number(value.as_map().size());
    for (const MapEntry& entry : value.as_map()) {
      this->value(entry.key);
      this->value(entry.value);
    }
  } else {
    number(value.is_null() ? kNullTag : value.is_true() ? kTrueTag : kFalseTag);
  }
}

void ByteWriter::signed_numbers(const std::int64_t* column, std::span<const std::uint16_t> rows,
                                std::int64_t mask) {
  char buffer[kRowsAtOnce * kLongestNumber];
  for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    char* end = buffer;
    for (const std::uint16_t row : rows.subspan(first, std::min(kRowsAtOnce, rows.size() - first))) {
      const std::uint64_t folded = fold_sign(column[row] ^ mask);
      if (folded == 0) {
        *end++ = 0;
      } else {
        end = put_number(end, folded);
      }
    }
    bytes_.append(buffer, end - buffer);
  }
}

void ByteWriter::values(const Value* column, std::span<const std::uint16_t> rows) {
  char buffer[kRowsAtOnce * (1 + kLongestNumber)];
  for (std::size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    char* end = buffer;
    for (const std::uint16_t row : rows.subspan(first, std::min(kRowsAtOnce, rows.size() - first))) {
      const Value& item = column[row];
      const std::uint64_t bits = item.bits();
      // The bits of a double order as it does, and the sign bit puts the negative ones past these.
      if (bits < std::bit_cast<std::uint64_t>(0x1p53)) {
        const auto whole = static_cast<std::int64_t>(item.as_number());
        if (static_cast<double>(whole) == item.as_number()) {
          *end = kNaturalTag;
          end = put_number(end + 1, whole);
        } else {
          *end = kDoubleTag;
          std::memcpy(end + 1, &bits, sizeof bits);
          end += 1 + sizeof bits;
        }
      } else {
        bytes_.append(buffer, std::exchange(end, buffer) - buffer);
        value(item);
      }
    }
    bytes_.append(buffer, end - buffer);
  }
}

void ByteWriter::variables(const Variables& variables) {
  number(variables.size());
  for (const auto& entry : variables) {
    text(entry.first);
    value(entry.second);
  }
}

std::string ByteWriter::finish() {
  fixed(XXH64(bytes_.data(), bytes_.size(), 0));
  return std::move(bytes_);
}

ByteReader::ByteReader(std::string_view bytes, const StoredFormat& format)
    : rest_(bytes), format_name_(format.name) {
  if (!bytes.starts_with(format.magic) || bytes.size() <= format.magic.size() + kChecksumBytes) {
    fail(fmt::format("this is not a {}", format.name));
    return;
  }
  const std::string_view content = bytes.substr(0, bytes.size() - kChecksumBytes);
  rest_ = content.substr(format.magic.size());
  format_ = number();
  if (format_ > format.version) {
    fail(fmt::format("the {} is in format {}, from a newer brainyard; this one reads up to format {}",
                     format.name, format_, format.version));
  }
  require(XXH64(content.data(), content.size(), 0) == little_endian(bytes.substr(content.size())));
}

void ByteReader::fail(std::string problem) {
  if (ok()) problem_ = std::move(problem);
  rest_ = {};
}

bool ByteReader::require(bool holds) {
  if (!holds && ok()) fail(fmt::format("the {} is damaged", format_name_));
  return holds;
}

std::string_view ByteReader::take(std::size_t count) {
  if (!require(count <= rest_.size())) return {};
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint64_t ByteReader::long_number() {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  require(false);
  return 0;
}

std::size_t ByteReader::count(std::size_t least_bytes) {
  return number_below(rest_.size() / least_bytes + 1);
}

std::uint64_t ByteReader::fixed() { return little_endian(take(8)); }

std::string_view ByteReader::text() { return take(count()); }

Value ByteReader::value(unsigned depth) {
  require(depth <= kDeepestStoredValue);
  switch (number_below(kPooledTag + 1)) {
    case kPooledTag: {
      const std::uint64_t index = number();
      return require(index < pool_.size()) ? pool_[index] : Value();
    }
    case kFalseTag:
      return Value::boolean(false);
    case kTrueTag:
      return Value::boolean(true);
    case kNaturalTag:
      return Value::unsigned_integer(number());
    case kNegativeTag:
      return Value::integer(-static_cast<std::int64_t>(number_below(1ULL << 63)) - 1);
    case kDoubleTag:
      return Value::number(std::bit_cast<double>(fixed()));
    case kStringTag:
      return Value::string(text());
    case kListTag: {
      std::vector<Value> items;
      for (std::size_t left = count(); left > 0 && ok(); --left) items.push_back(value(depth + 1));
      return Value::list(std::move(items));
    }
    case kMapTag: {
      std::vector<MapEntry> entries;
      for (std::size_t left = count(2); left > 0 && ok(); --left) {
        Value key = value(depth + 1);
        if (require(key.is_key())) entries.push_back({std::move(key), value(depth + 1)});
      }
      return Value::map(std::move(entries));
    }
    default:
      return {};
  }
}

void ByteReader::read_pool() {
  constexpr std::size_t kSizeBytes = 8;
  if (!require(rest_.size() >= kSizeBytes)) return;
  const std::string_view both = rest_.substr(0, rest_.size() - kSizeBytes);
  const std::uint64_t size = little_endian(rest_.substr(both.size()));
  if (!require(size <= both.size())) return;
  rest_ = both.substr(both.size() - size);
  while (!rest_.empty()) {
    Value added = value();
    // References could nest a value, or double it, far past what its bytes suggest.
    require(added.depth() <= kDeepestStoredValue && added.bytes() < UINT32_MAX);
    pool_.push_back(std::move(added));
  }
  if (ok()) rest_ = both.substr(0, both.size() - size);
}

Variables ByteReader::variables() {
  Variables variables;
  for (std::size_t left = count(2); left > 0 && ok(); --left) {
    const std::string_view key = text();
    variables.set(key, value());
  }
  return variables;
}

}  // namespace brainyard
