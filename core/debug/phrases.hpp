// The parts of an explanation's lines. A long value or expression is cut short, and a number never is.
#pragma once

#include <string>
#include <vector>

#include "core/debug/candidates.hpp"
#include "core/debug/timers.hpp"

namespace brainyard::debug {

// `Transition to evade #11 when: hp < 10`
std::string node_text(const TreePlan& plan, const Node& node);
// `hp = 80, target unset, alarm = true (shared)`
std::string reads_text(const Reads& reads);
std::string variables_text(const Value& map);
// `due in 3.5 s`
std::string timer_text(const Timer& timer);
// A line for each candidate.
std::vector<std::string> choice_lines(const PickChoice& choice);

}  // namespace brainyard::debug
