// A loaded version of the brains, with counts of how it has run.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "core/library/load_library.hpp"

namespace brainyard {

struct Version {
  explicit Version(std::shared_ptr<const Library> loaded)
      : library(std::move(loaded)), hash(version_of(*library)) {}

  const std::shared_ptr<const Library> library;
  const std::string hash;
  std::atomic<std::uint64_t> worlds = 0;  // Those whose last tick ran it.
  std::atomic<std::uint64_t> agents_run = 0;
  std::atomic<std::uint64_t> faults = 0;
};

}  // namespace brainyard
