#include "tools/arena/body_index.hpp"

#include <numeric>

namespace brainyard::arena {

// A counting sort. The counts start two places along, and each placing moves its square's start one back.
void BodyIndex::fill(std::span<Body* const> bodies) {
  std::fill(starts_.begin(), starts_.end(), 0);
  for (const Body* body : bodies) ++starts_[square_of(body->at) + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(bodies.size());
  for (Body* body : bodies) entries_[starts_[square_of(body->at) + 1]++] = {body->at, body};
}

Body* BodyIndex::nearest(Point place, double reach) const {
  Body* found = nullptr;
  double least = HUGE_VAL;
  for (double searched = 0; !found && searched < reach;) {
    searched = std::min(reach, 2 * searched + kSide);
    for_each_near(place, searched, [&](Body& body, double distance) {
      if (distance >= least) return;
      least = distance;
      found = &body;
    });
  }
  return found;
}

}  // namespace brainyard::arena
