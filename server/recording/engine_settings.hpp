// The options that brains were loaded with, as text that outlives any change to their struct.
#pragma once

#include "core/load/project.hpp"
#include "server/recording/recording.hpp"

namespace brainyard {

EngineSettings engine_settings(const LoadOptions& options);
// What is missing gets its default, and an unknown name is passed over. Throws RecordingError.
LoadOptions load_options(const EngineSettings& settings);

}  // namespace brainyard
