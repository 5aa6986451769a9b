// Listen and Delay go on acting after they have succeeded, until a State above them ends them.
#pragma once

#include "core/nodes/kit.hpp"

namespace brainyard {

class Background {
 public:
  virtual bool is_active(const Agent& agent) const = 0;
  virtual void stop(const Agent& agent) const = 0;

 protected:
  ~Background() = default;
};

// Null for any other node.
inline const Background* as_background(const Node& node) {
  return dynamic_cast<const Background*>(node.behavior.get());
}

}  // namespace brainyard
