// What nodes asked for while they were compiled, so that checks need not know each kind's arguments.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

namespace brainyard {

struct NodeSource;

// Besides its inputs and outputs.
struct NodeUses {
  std::vector<std::string> expressions;            // Those without a syntax error.
  std::vector<std::string> candidate_expressions;  // In these, `it` is an item of `candidates_from`.
  std::string candidates_from;
  std::vector<std::string> reads;
  std::vector<std::string> keys;  // That a script may read or write, as an argument names them.
};

using UsesByNode = std::unordered_map<const NodeSource*, NodeUses>;

}  // namespace brainyard
