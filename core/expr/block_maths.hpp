// Loops over a block's numbers, with the widest vector instructions that this processor has. Each gives the
// same bits either way. The arrays hold kBlockRows items, of which those past `count` mean nothing.
#pragma once

#include "core/expr/row_bits.hpp"

namespace brainyard::expr {

// A row is in none of these if its two numbers are equal.
struct Order {
  RowBits less = 0;
  RowBits greater = 0;
  RowBits unordered = 0;  // One of them is no plain number.
};

Order order_of(const std::uint64_t* left, const std::uint64_t* right, std::size_t count);
struct BitsCompared {
  RowBits same = 0;
  RowBits both_match = 0;  // Under the mask, both have the pattern.
};
BitsCompared compare_bits(const std::uint64_t* left, const std::uint64_t* right, std::size_t count,
                          std::uint64_t mask, std::uint64_t pattern);
void take_square_roots(std::uint64_t* numbers, std::size_t count);

}  // namespace brainyard::expr
