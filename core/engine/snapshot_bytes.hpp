// The encoding that snapshots and exported brains share: varints, strings, values, and a checked envelope.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/engine/variables.hpp"
#include "core/value/value.hpp"

namespace brainyard {

struct StoredFormat {
  std::string_view magic;
  std::string_view name;  // For messages.
  std::uint64_t version;
};

class ValuePool;

class ByteWriter {
 public:
  explicit ByteWriter(const StoredFormat& format);
  // For a part of something larger, to be given to append().
  ByteWriter() = default;

  void number(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
    bytes_ += static_cast<char>(number);
  }
  void signed_number(std::int64_t value) { number(fold_sign(value)); }
  void fixed(std::uint64_t bits);
  void text(std::string_view text);
  void value(const Value& value);
  // Never as a reference to the pool, though its parts may be.
  void whole_value(const Value& value);
  void variables(const Variables& variables);
  // The same for some rows of a column, many times faster. Each word is first XORed with `mask`.
  void signed_numbers(const std::int64_t* column, std::span<const std::uint16_t> rows, std::int64_t mask);
  void values(const Value* column, std::span<const std::uint16_t> rows);
  void append(const ByteWriter& part) { bytes_ += part.bytes_; }

  // Large values then go into the pool, and only their numbers are written here.
  void use_pool(ValuePool& pool) { pool_ = &pool; }
  // The last thing before finish().
  void append(const ValuePool& pool);

  std::size_t size() const { return bytes_.size(); }
  void reserve(std::size_t size) { bytes_.reserve(size); }
  // The bytes as they are, for a format with a frame of its own.
  std::string take() { return std::move(bytes_); }
  // Adds the checksum.
  std::string finish();

 private:
  static std::uint64_t fold_sign(std::int64_t value) {
    return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  }

  std::string bytes_;
  ValuePool* pool_ = nullptr;
};

// After the first problem every read gives zeros, so a caller need check only before it relies on one.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, const StoredFormat& format);
  // For what ByteWriter::take() gave. `name` is for messages.
  ByteReader(std::string_view bare, std::string_view name) : rest_(bare), format_name_(name) {}

  std::uint64_t number() {
    if (rest_.empty() || static_cast<unsigned char>(rest_.front()) >= 0x80) return long_number();
    const auto byte = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return byte;
  }
  std::int64_t signed_number() {
    const std::uint64_t folded = number();
    return static_cast<std::int64_t>(folded >> 1 ^ (0 - (folded & 1)));
  }
  std::uint64_t number_below(std::uint64_t bound) {
    const std::uint64_t read = number();
    return read < bound || require(false) ? read : 0;
  }
  // A count of things that each take at least `least_bytes`, so that it cannot ask for more than is there.
  std::size_t count(std::size_t least_bytes = 1);
  std::uint64_t fixed();
  std::string_view text();
  Value value() { return value(0); }
  Variables variables();
  // For bytes that end with a pool. It must come before any value is read.
  void read_pool();

  std::uint64_t format() const { return format_; }
  std::size_t bytes_left() const { return rest_.size(); }
  // Returns `holds`.
  bool require(bool holds);
  void fail(std::string problem);
  bool ok() const { return problem_.empty(); }
  const std::string& problem() const { return problem_; }

 private:
  std::uint64_t long_number();
  std::string_view take(std::size_t count);
  Value value(unsigned depth);

  std::string_view rest_;
  std::string_view format_name_;
  std::uint64_t format_ = 0;
  std::string problem_;
  std::vector<Value> pool_;
};

}  // namespace brainyard
