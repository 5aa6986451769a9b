// One argument of all the commands of a CommandTable.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/value/value.hpp"
#include "proto/protobuf/write_values.hpp"

namespace brainyard::protobuf {

class ArgumentColumn {
 public:
  // Which list of a Column holds it. A list or map is that of a position; any other is kValues.
  enum class Kind : std::uint8_t {
    kNumber,
    kId,
    kBoolean,
    kText,
    kList2,
    kList3,
    kList4,
    kXy,
    kXyz,
    kValues
  };

  static Kind kind_of(const Value& value);

  void start(std::uint32_t name, Kind kind);
  void make_room(std::size_t rows) {
    if (cells_.size() < rows * width_) cells_.resize(rows * width_);
  }
  std::uint32_t name() const { return name_; }
  std::size_t row_bytes() const { return width_ * sizeof(std::uint64_t); }

  // False if the value is of another kind. It adds to `bytes` the most that the value may take beyond
  // row_bytes(). The value must last until write().
  [[gnu::always_inline]] bool put(std::size_t row, const Value& value, std::uint64_t& bytes) {
    std::uint64_t* const cell = cells_.data() + row * width_;
    if (kind_ == Kind::kNumber) return *cell = value.bits(), value.is_number();
    if (value.shape() != view_shape_) return put_other(cell, value, bytes);
    copy_words(cell, value.view_words());
    return true;
  }
  // As a Column.
  void write(std::size_t rows, std::string& out, Tag tag);

 private:
  [[gnu::always_inline]] void copy_words(std::uint64_t* cell, const std::uint64_t* words) const {
    if (width_ == 1) return void(*cell = *words);
    const std::size_t step = kind_ >= Kind::kXy ? 2 : 1;
    words += step - 1;
    cell[0] = words[0];
    cell[1] = words[step];
    if (width_ > 2) cell[2] = words[2 * step];
    if (width_ > 3) cell[3] = words[3 * step];
  }
  bool put_other(std::uint64_t* cell, const Value& value, std::uint64_t& bytes) const;
  void write_numbers(std::size_t count, std::string& out, Tag tag);
  void write_texts(std::size_t rows, std::string& fields) const;

  std::uint32_t name_ = 0;
  Kind kind_ = Kind::kValues;
  std::size_t width_ = 1;
  std::uint64_t view_shape_ = 0;      // Of the views that are of its kind. No value has it if there are none.
  std::vector<std::uint64_t> cells_;  // Doubles, ids, or else the values' own bits.
};

}  // namespace brainyard::protobuf
