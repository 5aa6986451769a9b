// The rows of one bulk call, copied from the game's arrays. They are encoded only as they are sent, since a
// tick may have to be sent again to a server that lacks the bulk forms.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "brainyard/bulk.hpp"
#include "proto/protobuf/fields.hpp"

namespace brainyard::game {

struct BlockColumn {
  enum class Form : std::uint8_t { kFloats, kDoubles, kIntegers, kIds, kBooleans, kTexts, kValues };

  std::size_t row_bytes() const;
  Value value_at(std::size_t row) const;

  std::uint32_t name = 0;
  std::string key;
  Form form = Form::kDoubles;
  std::size_t width = 0;
  bool xyz = false;
  std::string items;          // Texts and values are 32-bit indexes into `values`.
  std::vector<Value> values;  // Checked.
  std::string unset;          // A byte for each row, or empty.
};

struct Block {
  // Throws std::invalid_argument.
  Block(protobuf::ChangesField kind, bulk::Ids row_ids, std::span<const bulk::Column> given);

  // Keeps the rows for which keep(id) is true, asking from the last to the first.
  template <class Keep>
  void filter(Keep keep) {
    std::vector<bool> kept(ids.size());
    for (std::size_t row = ids.size(); row-- > 0;) kept[row] = keep(ids[row]);
    keep_rows(kept);
  }
  void keep_rows(const std::vector<bool>& kept);
  // In memory, and about how many on the wire.
  std::size_t bytes() const;
  std::size_t likely_bytes() const;
  // As fields of Changes.
  void write(std::string& out, bool bulk_forms) const;

  protobuf::ChangesField field;  // kEntities, kColumns, kResults or kEvents.
  std::vector<std::uint64_t> ids;
  std::vector<BlockColumn> columns;
  std::uint32_t event_name = 0;
  std::vector<std::uint64_t> command_ids;
  std::string successes;
  std::size_t place = 0;  // How many bytes of the tick's other changes come before it.
};

// Each of these throws std::invalid_argument unless the array has so many rows. `what` names it.
std::vector<std::uint64_t> copy_ids(bulk::Ids ids, std::size_t rows, std::string_view what);
std::string copy_flags(const bulk::AnyArray& flags, std::size_t rows, std::string_view what);

}  // namespace brainyard::game
