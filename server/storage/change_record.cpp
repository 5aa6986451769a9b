#include "server/storage/change_record.hpp"

#include "base/text/json_fields.hpp"

namespace brainyard {

Value change_json(const ChangeRecord& change) {
  const ChangeCause& cause = change.cause;
  return json_object({{"time", change.time},
                      {"action", change.action},
                      {"version", change.version},
                      {"before", text_or_null(change.before)},
                      {"via", cause.via},
                      {"user", text_or_null(cause.user)},
                      {"peer", text_or_null(cause.peer)},
                      {"commit", text_or_null(cause.commit)},
                      {"note", text_or_null(cause.note)}});
}

ChangeRecord change_from(const Value& json) {
  const auto text = [&json](std::string_view name) { return std::string(json.field(name).as_string()); };
  return {json.field("time").to_unsigned().value_or(0),
          text("action"),
          text("version"),
          text("before"),
          {text("via"), text("user"), text("peer"), text("commit"), text("note")}};
}

}  // namespace brainyard
