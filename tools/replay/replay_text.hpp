// What a replay found, as lines for a person to read.
#pragma once

#include "tools/ctl/answer_text.hpp"

namespace brainyard {

// `run` is from replay_run.
TextLines replay_text(const Value& run);

}  // namespace brainyard
