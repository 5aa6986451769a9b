// Numbers the action and argument names of one frame in order of first use, so that the frame's bytes do not
// depend on how its tick was cut into batches.
#pragma once

#include <string_view>
#include <vector>

#include "core/engine/tick_output.hpp"

namespace brainyard {

class FrameNames {
 public:
  void start_frame(const TickOutput& output);
  void start_batch(const CommandBatch& batch);

  // From 1, or 0 if the word has no number yet.
  std::uint32_t find(Word word) const { return numbers_[word]; }
  std::uint32_t add(Word word);

  std::uint32_t size() const { return static_cast<std::uint32_t>(texts_.size()); }
  std::string_view text_of(std::uint32_t number) const { return texts_[number - 1]; }

 private:
  const TickOutput* output_ = nullptr;
  const CommandBatch* batch_ = nullptr;
  std::uint32_t version_words_ = 0;
  std::vector<std::uint32_t> numbers_;  // By word.
  std::vector<Word> numbered_;          // The version's words among them.
  std::vector<std::string_view> texts_;
  NameTable made_up_;  // The batches' own words, each once.
  std::vector<std::uint32_t> made_up_numbers_;
};

}  // namespace brainyard
