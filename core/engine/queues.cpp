#include "core/engine/queues.hpp"

namespace brainyard {

void Queues::add_buffer() {
  buffers_.push_back(std::make_unique<Row[]>(kBufferRows));
  spare_.reserve(buffers_.capacity());
  spare_.push_back(buffers_.back().get());
}

void Queues::push_block(std::span<const Row> block, RowBits chosen, PointIndex yes, PointIndex no) {
  const RowBits all = ~RowBits{0} >> (kBlockRows - block.size());
  if (yes == no || (chosen & all) == all) return push(yes, block);
  Row* const first_chosen = tail(yes);
  Row* const first_other = tail(no);
  std::size_t chosen_count = 0;
  if (block.size() <= kFewRows) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      first_chosen[chosen_count] = first_other[at - chosen_count] = block[at];
      chosen_count += chosen >> at & 1;
    }
  } else {
    std::size_t other_count = 0;
    append_chosen(block, chosen, first_chosen, chosen_count);
    append_chosen(block, ~chosen, first_other, other_count);
  }
  advance(yes, chosen_count);
  advance(no, block.size() - chosen_count);
}

}  // namespace brainyard
