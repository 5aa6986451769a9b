#include "core/game/game_file.hpp"

namespace brainyard {

const Value& GameTable::find(const Value& row_key) const {
  static const Value no_rows = Value::list({});
  const Value& found = rows.field(row_key);
  return grouped && found.is_null() ? no_rows : found;
}

}  // namespace brainyard
