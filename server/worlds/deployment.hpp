// Which version of the brains each world should run.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "server/storage/version.hpp"

namespace brainyard {

struct Deployment {
  std::shared_ptr<Version> live;
  std::shared_ptr<Version> canary;         // Null when there is none.
  std::vector<std::string> canary_worlds;  // Names, in which "*" stands for any text.

  const std::shared_ptr<Version>& version_for(std::string_view world) const;
};

bool matches_pattern(std::string_view name, std::string_view pattern);

}  // namespace brainyard
