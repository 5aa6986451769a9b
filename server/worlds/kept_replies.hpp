// The outputs of ticks that a client has not acknowledged, so that it may ask for them again.
#pragma once

#include <boost/circular_buffer.hpp>
#include <memory>

#include "core/engine/tick_output.hpp"

namespace brainyard {

class KeptReplies {
 public:
  struct Kept {
    std::shared_ptr<TickOutput> output;
    std::uint64_t bytes = 0;  // As encoded.
    bool lent = false;        // Another thread may be reading it, so it is never filled again.
  };

  KeptReplies(std::uint64_t most_replies, std::uint64_t most_bytes)
      : most_replies_(most_replies), most_bytes_(most_bytes) {}

  // An output for the next tick to fill: one that was let go, if there is one, so that its memory is reused.
  std::shared_ptr<TickOutput> blank() { return spare_ ? std::move(spare_) : std::make_shared<TickOutput>(); }
  void recycle(std::shared_ptr<TickOutput> output) { spare_ = std::move(output); }

  // Past a limit the oldest go, but never the newest.
  void keep(std::shared_ptr<TickOutput> output, std::uint64_t bytes) {
    if (kept_.full()) kept_.set_capacity(2 * kept_.size() + 1);
    kept_.push_back({std::move(output), bytes});
    bytes_ += bytes;
    while (kept_.size() > 1 && (kept_.size() > most_replies_ || bytes_ > most_bytes_)) drop_oldest();
  }

  void acknowledge(TickNumber tick) {
    while (!kept_.empty() && kept_.front().output->tick <= tick) drop_oldest();
  }

  const TickOutput* find(TickNumber tick) const {
    for (const Kept& kept : kept_) {
      if (kept.output->tick == tick) return kept.output.get();
    }
    return nullptr;
  }

  const boost::circular_buffer<Kept>& all() const { return kept_; }
  std::uint64_t bytes() const { return bytes_; }

  std::vector<std::shared_ptr<const TickOutput>> lend() {
    std::vector<std::shared_ptr<const TickOutput>> outputs;
    outputs.reserve(kept_.size());
    for (Kept& kept : kept_) {
      kept.lent = true;
      outputs.push_back(kept.output);
    }
    return outputs;
  }

 private:
  void drop_oldest() {
    bytes_ -= kept_.front().bytes;
    if (!kept_.front().lent) recycle(std::move(kept_.front().output));
    kept_.pop_front();
  }

  std::uint64_t most_replies_;
  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  boost::circular_buffer<Kept> kept_;  // A lone reply stays at one address, where it can be prefetched.
  std::shared_ptr<TickOutput> spare_;
};

}  // namespace brainyard
