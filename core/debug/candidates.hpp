// Why a Pick chose as it did, from what its expressions gave for each candidate.
#pragma once

#include <span>
#include <vector>

#include "core/debug/evaluation.hpp"
#include "core/load/tree_source.hpp"

namespace brainyard::debug {

struct CandidateFate {
  enum class Verdict : std::uint8_t {
    kPicked,
    kRefused,  // By `where`.
    kFaulted,
    kNoScore,
    kSkipped,
    kOutranked,
    kNotDrawn,
  };

  Value item;
  Verdict verdict = Verdict::kOutranked;
  Value score;
  Reads values;  // Its own facts.
};

// "picked", "refused", "faulted", "no_score", "skipped", "outranked" or "not_drawn".
std::string_view word_for(CandidateFate::Verdict verdict);

struct PickChoice {
  static constexpr std::size_t kMostListed = 40;

  std::uint64_t candidates = 0;
  std::vector<CandidateFate> listed;  // In the order of `from`. Those picked are the last to be left out.
};

// `step` has all that the Pick evaluated on entry. Nothing if it faulted before it could choose.
std::optional<PickChoice> choice_of(const NodeSource& pick, std::span<const Evaluation* const> step);

inline bool is_about_candidate(const Read& read) { return read.name.starts_with("it."); }

}  // namespace brainyard::debug
