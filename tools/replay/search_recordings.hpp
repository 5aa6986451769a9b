// The search of `brainyard recordings`, by clock time, agent and action.
#pragma once

#include <string>
#include <vector>

#include "base/settings/settings.hpp"
#include "server/recording/recording.hpp"
#include "server/recording/recording_search.hpp"

namespace brainyard {

class RecordingsSearch {
 public:
  void declare(Settings& settings);
  bool is_asked_for() const { return asked_for_; }

  // Returns why the file could not be read to its end, or nothing.
  std::string search(const RecordingSummary& file);

  const std::vector<Value>& found() const { return found_; }
  bool has_more() const { return more_; }
  void print() const;

 private:
  RecordingQuery query_;
  std::uint64_t limit_ = 1000;
  bool asked_for_ = false;
  std::vector<Value> found_;
  bool more_ = false;
};

}  // namespace brainyard
