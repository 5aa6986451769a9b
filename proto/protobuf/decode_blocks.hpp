// Reads blocks of results and of events, as the single results and events that they stand for.
#pragma once

#include <span>
#include <string_view>

#include "core/engine/tick_input.hpp"
#include "proto/protobuf/values.hpp"

namespace brainyard::protobuf {

// These throw DecodeError.
void decode_result_block(std::string_view bytes, ValueReader& values, std::vector<CommandResult>& results);

// An EventBlock takes two steps, since its fields' names may come after it. The first appends its events.
void decode_event_heads(std::string_view bytes, DecodeBudget& budget, std::vector<EventInput>& events);
void decode_event_data(std::string_view bytes, ValueReader& values, const NameTable& names,
                       std::span<EventInput> events);

}  // namespace brainyard::protobuf
