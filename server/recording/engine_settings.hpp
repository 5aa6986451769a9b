// The options that brains were loaded with, as text that outlives any change to their struct.
#pragma once

#include "core/load/project.hpp"
#include "server/recording/recording.hpp"

namespace brainyard {

EngineSettings engine_settings(const LoadOptions& options);
// The same, and which maths functions are in use, for a recording's heading.
EngineSettings settings_to_record(const LoadOptions& options);
// True of the first release's recordings, which do not say.
bool used_c_library_maths(const EngineSettings& settings);
// What is missing is as it was before it became a setting, and an unknown name is passed over.
// Throws RecordingError.
LoadOptions load_options(const EngineSettings& settings);

}  // namespace brainyard
