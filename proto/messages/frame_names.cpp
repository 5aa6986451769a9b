#include "proto/messages/frame_names.hpp"

namespace brainyard {

void FrameNames::start_frame(const TickOutput& output) {
  // Only what was used is wiped, so a small reply costs little under a version with many words.
  for (const Word word : numbered_) numbers_[word] = 0;
  numbers_.resize(version_words_);
  output_ = &output;
  version_words_ = output.words ? output.words->size() : 0;
  numbers_.resize(version_words_);
  numbered_.clear();
  texts_.clear();
  made_up_.clear();
  made_up_numbers_.clear();
}

void FrameNames::start_batch(const CommandBatch& batch) {
  batch_ = &batch;
  numbers_.resize(version_words_);
  numbers_.resize(version_words_ + batch.own_words.size());
}

std::uint32_t FrameNames::add(Word word) {
  if (word < version_words_) {
    numbered_.push_back(word);
    texts_.emplace_back((*output_->words)[word]);
    return numbers_[word] = size();
  }
  const std::string& text = batch_->own_words[word - version_words_];
  if (const auto known = version_words_ ? output_->words->find(text) : std::nullopt) {
    return numbers_[word] = find(*known) ? find(*known) : add(*known);
  }
  const std::uint32_t index = made_up_.intern(text);
  if (index == made_up_numbers_.size()) {
    texts_.emplace_back(text);
    made_up_numbers_.push_back(size());
  }
  return numbers_[word] = made_up_numbers_[index];
}

}  // namespace brainyard
