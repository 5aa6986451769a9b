// Frames and crowd counts, as the admin port gives them.
#pragma once

#include "core/debug/crowd.hpp"
#include "core/debug/frame.hpp"
#include "core/value/json_writer.hpp"

namespace brainyard::console {

using namespace debug;

Value crowd_json(const CrowdReport& report);

// A field for a frame with its explanation, or for null.
void write_present(JsonWriter& json, std::string_view name, const Present& present);
// The fields `ticks` and `now`.
void write_timeline(JsonWriter& json, const Frames& frames, const Present& now);

// As text, since JavaScript rounds numbers beyond 2^53.
inline Value id_json(std::uint64_t id) { return Value::string(std::to_string(id)); }

}  // namespace brainyard::console
