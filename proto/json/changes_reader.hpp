// Reads the changes of a tick or an update straight into a TickInput, one field at a time.
#pragma once

#include <array>

#include "core/engine/tick_input.hpp"
#include "proto/json/reader.hpp"

namespace brainyard::json {

class ChangesReader {
 public:
  ChangesReader(Reader& reader, TickInput& changes) : reader_(reader), changes_(changes) {}

  // Each reads one item of the list of that name.
  void spawn();
  void control();
  void entity_block();
  void agent_vars();
  void column_block();
  void result();
  void event();

  AssignmentRange vars();
  // Drops the blocks that an earlier request left and this one did not overwrite.
  void finish();

 private:
  InputName intern(std::string_view name);
  InputName name() { return intern(reader_.string()); }
  template <class Item>
  Item& paid_for(Item& item) {
    reader_.budget().spend(sizeof item);
    return item;
  }
  std::uint32_t every();
  void block(ColumnBlock& block, std::span<const std::string_view> fields);

  Reader& reader_;
  TickInput& changes_;
  std::size_t entity_blocks_ = 0;
  std::size_t column_blocks_ = 0;
  InputName last_name_ = 0;
  std::array<InputName, 64> name_after_{};
};

}  // namespace brainyard::json
