// The settings of `serve --record`.
#pragma once

#include <string>

namespace brainyard {

class Settings;

struct RecordOptions {
  std::string folder;  // Empty to record nothing.

  void declare(Settings& settings);
};

}  // namespace brainyard
