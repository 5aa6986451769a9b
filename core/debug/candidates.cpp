#include "core/debug/candidates.hpp"

#include <algorithm>
#include <cmath>

namespace brainyard::debug {
namespace {

using Verdict = CandidateFate::Verdict;

// Takes a Pick's evaluations for its candidates in turn: `where`, and then the score of one that passes.
class CandidateJudge {
 public:
  CandidateJudge(const Value& args, std::span<const Evaluation* const> step)
      : filters_(!args.field("where").is_null()),
        weighted_(args.field("weight").is_true()),
        random_(weighted_ || args.field("random").is_true()),
        highest_(args.field("highest").is_true()),
        scores_(weighted_ || highest_ || args.field("lowest").is_true()),
        rest_(step) {}

  CandidateFate judge(const Value& item) {
    CandidateFate fate{item, random_ ? Verdict::kNotDrawn : Verdict::kOutranked};
    if (const Evaluation* test = filters_ ? next(fate) : nullptr; test && !test->result.is_true()) {
      fate.verdict = test->faulted ? Verdict::kFaulted : Verdict::kRefused;
    } else if (const Evaluation* score = scores_ ? next(fate) : nullptr) {
      fate.score = score->result;
      const double number = fate.score.to_double();
      if (std::isnan(number) || (weighted_ && number <= 0))
        fate.verdict = score->faulted ? Verdict::kFaulted : Verdict::kNoScore;
    }
    return fate;
  }

  // Those that passed, best first. With a random order, only the chosen are known to have come early.
  std::vector<CandidateFate*> ranked(std::vector<CandidateFate>& fates) const {
    std::vector<CandidateFate*> passed;
    for (CandidateFate& fate : fates) {
      if (fate.verdict == Verdict::kOutranked || fate.verdict == Verdict::kNotDrawn) passed.push_back(&fate);
    }
    if (!scores_ || random_) return passed;
    std::stable_sort(passed.begin(), passed.end(), [this](const CandidateFate* a, const CandidateFate* b) {
      return highest_ ? a->score.to_double() > b->score.to_double()
                      : a->score.to_double() < b->score.to_double();
    });
    return passed;
  }

  bool is_random() const { return random_; }

 private:
  const Evaluation* next(CandidateFate& fate) {
    while (!rest_.empty() && rest_.front()->kind != Evaluation::Kind::kForCandidate) rest_ = rest_.subspan(1);
    if (rest_.empty()) return nullptr;
    const Evaluation* evaluation = rest_.front();
    rest_ = rest_.subspan(1);
    for (const Read& read : evaluation->reads) {
      if (is_about_candidate(read)) add_read(fate.values, read);
    }
    return evaluation;
  }

  const bool filters_, weighted_, random_, highest_, scores_;
  std::span<const Evaluation* const> rest_;
};

// The chosen are a run of the ranked, and `skip` passed over those before it.
void mark_run(std::span<CandidateFate* const> ranked, std::span<const Value> chosen) {
  const auto is_item = [](const CandidateFate* fate, const Value& item) { return fate->item == item; };
  const auto first = chosen.empty()
                         ? ranked.end()
                         : std::search(ranked.begin(), ranked.end(), chosen.begin(), chosen.end(), is_item);
  for (auto fate = ranked.begin(); fate != ranked.end() && fate - first < std::ssize(chosen); ++fate)
    (*fate)->verdict = fate < first ? Verdict::kSkipped : Verdict::kPicked;
}

void mark_drawn(std::span<CandidateFate* const> passed, std::span<const Value> chosen) {
  for (const Value& item : chosen.first(std::min(chosen.size(), PickChoice::kMostListed))) {
    const auto fate = std::find_if(passed.begin(), passed.end(), [&item](const CandidateFate* one) {
      return one->verdict != Verdict::kPicked && one->item == item;
    });
    if (fate != passed.end()) (*fate)->verdict = Verdict::kPicked;
  }
}

std::vector<CandidateFate> first_listed(std::vector<CandidateFate> fates) {
  const auto is_picked = [](const CandidateFate& fate) { return fate.verdict == Verdict::kPicked; };
  const auto picked = static_cast<std::size_t>(std::count_if(fates.begin(), fates.end(), is_picked));
  std::size_t room_for_others = PickChoice::kMostListed - std::min(picked, PickChoice::kMostListed);
  std::vector<CandidateFate> listed;
  for (CandidateFate& fate : fates) {
    if (listed.size() == PickChoice::kMostListed || (!is_picked(fate) && room_for_others == 0)) continue;
    room_for_others -= !is_picked(fate);
    listed.push_back(std::move(fate));
  }
  return listed;
}

}  // namespace

std::string_view word_for(CandidateFate::Verdict verdict) {
  constexpr std::string_view kWords[] = {"picked",  "refused",   "faulted",  "no_score",
                                         "skipped", "outranked", "not_drawn"};
  return kWords[static_cast<std::size_t>(verdict)];
}

std::optional<PickChoice> choice_of(const NodeSource& pick, std::span<const Evaluation* const> step) {
  const auto from = std::find_if(step.begin(), step.end(), [](const Evaluation* evaluation) {
    return evaluation->kind == Evaluation::Kind::kExpression;
  });
  if (from == step.end() || step.back()->kind != Evaluation::Kind::kPicked) return std::nullopt;
  CandidateJudge judge(pick.args, step);
  std::vector<CandidateFate> fates;
  for (const Value& item : (*from)->result.as_list()) fates.push_back(judge.judge(item));
  const std::span<const Value> chosen = step.back()->result.as_list();
  const std::vector<CandidateFate*> ranked = judge.ranked(fates);
  judge.is_random() && !chosen.empty() ? mark_drawn(ranked, chosen) : mark_run(ranked, chosen);
  const std::uint64_t count = fates.size();
  return PickChoice{count, first_listed(std::move(fates))};
}

}  // namespace brainyard::debug
