// The queue of agents at each point of a program. An agent is in one queue at most.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "core/engine/chunk.hpp"
#include "core/expr/row_bits.hpp"

namespace brainyard {

class Queues {
 public:
  // Loops without branches write a little past the last row, so a buffer has room to spare.
  static constexpr std::size_t kBufferRows = kChunkRows + 32;

  void prepare(std::size_t points) {
    if (points <= tails_.size()) return;
    heads_.resize(points);
    tails_.resize(points);
    ready_.resize(points / 64 + 1);
  }

  [[gnu::always_inline]] void push(PointIndex point, Row row) {
    Row* at = tail(point);
    *at = row;
    tails_[point] = at + 1;
  }
  void push(PointIndex point, std::span<const Row> rows) {
    if (!rows.empty()) tails_[point] = std::copy(rows.begin(), rows.end(), tail(point));
  }
  // Pushes each row where `next_of` says, which must not itself push. Neighbours mostly go the same way.
  template <class NextOf>
  [[gnu::always_inline]] void route(std::span<const Row> rows, NextOf next_of) {
    PointIndex current = kNoPoint;
    Row* at = nullptr;
    for (const Row row : rows) {
      const PointIndex next = next_of(row);
      if (next != current) {
        if (at) tails_[current] = at;
        at = tail(current = next);
      }
      *at++ = row;
    }
    if (at) tails_[current] = at;
  }
  // Sorts rows between two points without a branch on `holds`, which is asked once about each place in
  // `rows`, in order. It must not push.
  template <class Holds>
  [[gnu::always_inline]] void split(std::span<const Row> rows, PointIndex yes, PointIndex no, Holds holds) {
    split_blocks(rows, yes, no, [&](std::size_t first, std::size_t count) {
      RowBits bits = 0;
      for (std::size_t at = 0; at < count; ++at) bits |= RowBits{holds(first + at)} << at;
      return bits;
    });
  }
  // The same, where `judge` is given a block's first place and its length.
  template <class Judge>
  [[gnu::always_inline]] void split_blocks(std::span<const Row> rows, PointIndex yes, PointIndex no,
                                           Judge judge) {
    for (std::size_t first = 0; first < rows.size(); first += kBlockRows) {
      const std::span<const Row> block = rows.subspan(first, std::min(kBlockRows, rows.size() - first));
      push_block(block, judge(first, block.size()), yes, no);
    }
  }
  // To write rows in place, then advance() past those that count.
  [[gnu::always_inline]] Row* tail(PointIndex point) { return tails_[point] ? tails_[point] : open(point); }
  void advance(PointIndex point, std::size_t count) { tails_[point] += count; }

  bool is_open(PointIndex point) const { return tails_[point] != nullptr; }
  // Without a branch: a closed queue's tail is null, so it lies below any head.
  std::size_t size(PointIndex point) const {
    const auto bytes =
        reinterpret_cast<std::intptr_t>(tails_[point]) - reinterpret_cast<std::intptr_t>(heads_[point]);
    return static_cast<std::size_t>(std::max<std::intptr_t>(bytes, 0)) / sizeof(Row);
  }
  std::span<const Row> waiting(PointIndex point) const { return {heads_[point], size(point)}; }
  bool holds(PointIndex point, Row row) const {
    return is_open(point) && std::find(heads_[point], tails_[point], row) != tails_[point];
  }
  template <class Visit>
  void for_each_queued(Visit visit) const {
    for (std::size_t block = 0; block < ready_.size(); ++block) {
      for (std::uint64_t points = ready_[block]; points; points &= points - 1) {
        for (const Row row : waiting(static_cast<PointIndex>(block * 64 + std::countr_zero(points))))
          visit(row);
      }
    }
  }
  // kNoPoint when all are empty.
  PointIndex lowest() {
    if (open_count_ == 0) return kNoPoint;
    while (ready_[lowest_block_] == 0) ++lowest_block_;
    return static_cast<PointIndex>(lowest_block_ * 64 + std::countr_zero(ready_[lowest_block_]));
  }
  // Empties an open queue. Its rows are valid until they are given back.
  std::span<Row> take(PointIndex point) {
    ready_[point / 64] &= ~(1ULL << (point % 64));
    --open_count_;
    return {heads_[point], std::exchange(tails_[point], nullptr)};
  }
  void give_back(std::span<Row> rows) { spare_.push_back(rows.data()); }

 private:
  Row* open(PointIndex point) {
    if (spare_.empty()) add_buffer();
    Row* buffer = heads_[point] = tails_[point] = spare_.back();
    spare_.pop_back();
    ready_[point / 64] |= 1ULL << (point % 64);
    lowest_block_ = open_count_++ ? std::min<std::size_t>(lowest_block_, point / 64) : point / 64;
    return buffer;
  }
  void add_buffer();
  void push_block(std::span<const Row> block, RowBits chosen, PointIndex yes, PointIndex no);

  std::vector<Row*> heads_;
  std::vector<Row*> tails_;
  std::vector<std::uint64_t> ready_;
  std::size_t lowest_block_ = 0;
  std::size_t open_count_ = 0;
  std::vector<Row*> spare_;
  std::vector<std::unique_ptr<Row[]>> buffers_;
};

}  // namespace brainyard
