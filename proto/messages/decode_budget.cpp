#include "proto/messages/decode_budget.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "proto/messages/request_rules.hpp"

namespace brainyard {
namespace {

// A low frame limit alone keeps requests small, and should refuse no ordinary one a second way.
constexpr std::uint64_t kLeastBudgetedFrame = 64 << 10;

}  // namespace

DecodeBudget::DecodeBudget(std::uint64_t frame_limit)
    : most_(kDecodedBytesOfAByte *
            std::clamp(frame_limit, kLeastBudgetedFrame, UINT64_MAX / kDecodedBytesOfAByte)) {}

void DecodeBudget::refuse() const {
  throw DecodeError(
      fmt::format("decoded, the message would take more than the {} bytes that the limit frame_bytes "
                  "allows; spread its changes over several",
                  most_),
      RefusalCode::kLimit);
}

}  // namespace brainyard
