#include "proto/protobuf/argument_column.hpp"

#include <algorithm>
#include <array>

#include "core/value/ids.hpp"
#include "core/value/name_table.hpp"
#include "proto/protobuf/writer.hpp"

namespace brainyard::protobuf {
namespace {

using ArgumentKind = ArgumentColumn::Kind;

constexpr std::uint64_t kNoViewShape = ~Value::kShapeMask;
// By kind.
constexpr std::array<std::uint64_t, 10> kArgumentViewShapes = {
    kNoViewShape,         Value::kIdShape,      kNoViewShape,         kNoViewShape,
    Value::list_shape(2), Value::list_shape(3), Value::list_shape(4), Value::map_shape(2),
    Value::map_shape(3),  kNoViewShape};

std::string_view bytes_of_cells(const std::vector<std::uint64_t>& cells, std::size_t bytes) {
  return {reinterpret_cast<const char*>(cells.data()), bytes};
}

}  // namespace

ArgumentKind ArgumentColumn::kind_of(const Value& value) {
  if (value.is_number()) return Kind::kNumber;
  if (value.is_bool()) return Kind::kBoolean;
  if (value.is_string()) return value.is_sendable() ? Kind::kText : Kind::kValues;
  const auto* const found =
      std::find(kArgumentViewShapes.begin(), kArgumentViewShapes.end(), value.view_shape());
  return found == kArgumentViewShapes.end() ? Kind::kValues
                                            : static_cast<Kind>(found - kArgumentViewShapes.begin());
}

void ArgumentColumn::start(std::uint32_t name, Kind kind) {
  name_ = name;
  kind_ = kind;
  view_shape_ = kArgumentViewShapes[static_cast<std::size_t>(kind)];
  width_ = view_shape_ == kNoViewShape ? 1 : view_shape_ & 7;
}

bool ArgumentColumn::put_other(std::uint64_t* cell, const Value& value, std::uint64_t& bytes) const {
  if (kind_of(value) != kind_) return false;
  if (view_shape_ != kNoViewShape) return copy_words(cell, value.view_words()), true;
  *cell = value.bits();
  if (kind_ == Kind::kText) bytes += value.bytes() + sizeof(std::uint32_t);
  if (kind_ == Kind::kValues) bytes += most_bytes_of(value) + (value.is_sendable() ? 0 : value.bytes());
  return true;
}

void ArgumentColumn::write(std::size_t rows, std::string& out, Tag tag) {
  using enum ColumnField;
  if (kind_ == Kind::kNumber || width_ > 1) return write_numbers(rows * width_, out, tag);
  if (kind_ == Kind::kId) {
    return put_nested(out, tag, rows * sizeof(AgentId), [&] {
      put_uint64(out, kKey, name_);
      put_bytes(out, kFixedIds, bytes_of_cells(cells_, rows * sizeof(AgentId)));
    });
  }
  put_nested(out, tag, rows, [&] {
    put_uint64(out, kKey, name_);
    if (kind_ == Kind::kText) return write_texts(rows, out);
    if (kind_ == Kind::kBoolean) put_head(out, kBooleans, rows);
    thread_local ByteBuffer items;
    items.clear();
    for (std::size_t row = 0; row < rows; ++row) {
      const Borrowed value(cells_[row]);
      kind_ == Kind::kValues ? append_value(items, kValues, *value)
                             : items.filled_to(store_at(items.make_room(1), value->is_true()));
    }
    out += items.bytes();
  });
}

void ArgumentColumn::write_numbers(std::size_t count, std::string& out, Tag tag) {
  using enum ColumnField;
  thread_local ByteBuffer floats;
  char* const narrowed = floats.make_room(count * sizeof(float));
  const std::uint64_t* const cells = cells_.data();
  std::uint64_t lost = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const auto narrow = static_cast<float>(std::bit_cast<double>(cells[at]));
    lost |= std::bit_cast<std::uint64_t>(double{narrow}) ^ cells[at];
    store_at(narrowed + at * sizeof narrow, narrow);
  }
  const std::string_view packed = lost ? bytes_of_cells(cells_, count * sizeof(double))
                                       : std::string_view(narrowed, count * sizeof(float));
  put_nested(out, tag, packed.size(), [&] {
    put_uint64(out, kKey, name_);
    put_bytes(out, lost ? kNumbers : kFloats, packed);
    if (width_ > 1) put_uint64(out, kWidth, width_);
    put_nonzero(out, kXyz, kind_ >= Kind::kXy);
  });
}

void ArgumentColumn::write_texts(std::size_t rows, std::string& fields) const {
  // Equal bits are one string, so most rows need no look at their text.
  std::array<std::pair<std::uint64_t, std::uint32_t>, 64> recent{};
  thread_local NameTable texts;
  thread_local ByteBuffer indexes;
  texts.clear();
  indexes.clear();
  char* index = indexes.make_room(rows * kLongestVarint);
  for (std::size_t row = 0; row < rows; ++row) {
    auto& known = recent[cells_[row] * 0x9E3779B97F4A7C15 >> 58];
    if (known.first != cells_[row]) known = {cells_[row], texts.intern(Borrowed(cells_[row])->as_string())};
    index = write_varint(index, known.second);
  }
  indexes.filled_to(index);
  put_bytes(fields, ColumnField::kTextIndexes, indexes.bytes());
  for (const std::string& text : texts.names()) put_bytes(fields, ColumnField::kTexts, text);
}

}  // namespace brainyard::protobuf
