// Reads a Column message, whichever of its forms it takes.
#pragma once

#include <string_view>

#include "core/engine/tick_input.hpp"
#include "proto/protobuf/values.hpp"

namespace brainyard::protobuf {

// Writes over what `column` held. The caller checks its key and its length. Throws DecodeError.
void decode_column(std::string_view bytes, ValueReader& values, Column& column);

}  // namespace brainyard::protobuf
