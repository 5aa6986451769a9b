// Shares the limit world_work between a world's trees, in a tick that its first round did not finish.
//
// Jobs run side by side, so they cannot draw on one counter and still end alike on any number of threads.
// Instead the tick goes on in rounds. In a round each chunk has a fixed allowance, and pauses when that is
// spent. Between rounds one thread adds up what each tree has spent, lets a few of its costliest agents run
// ahead to show whether they run away, and cuts short the trees that have too many runaways or no share left.
// Allowances start small and grow, so a runaway is found early and a sound but heavy tree needs few rounds.
#include <algorithm>
#include <vector>

#include "core/engine/tick_jobs.hpp"

namespace brainyard {
namespace {

constexpr std::uint64_t kGrowthEachRound = 4;
constexpr std::uint64_t kLeastAllowance = 4096;
constexpr std::uint64_t kAgentsTriedAtOnce = 8;

struct TreeAccount {
  std::uint64_t left() const {
    return cut == Cut::kEverything ? kNoLimit : entitled - std::min(entitled, spent.work);
  }

  TreeAgents* agents = nullptr;
  Spending spent;
  std::uint64_t entitled = 0;
  std::uint64_t chunk_work = kLittleWork;  // The most for one chunk in a round.
  std::uint64_t jobs_let_in = 1;           // Of those that are held.
  Cut cut = Cut::kNo;
  bool cut_for_runaways = false;
  // For this round.
  std::size_t chunks_left = 0;
  bool leads_a_job = false;
  bool tried = false;
};

class CostlyTick {
 public:
  CostlyTick(WorldState& world, Workspace& workspace, Team* team)
      : world_(world),
        progress_(*world.progress),
        workspace_(workspace),
        team_(team),
        most_work_(world_work_limit(world.library->limits)),
        most_runaways_(world.library->limits.runaway_agents),
        assured_work_(most_work_ / 2 / world.trees.size()) {
    for (auto& entry : world.trees) accounts_[&entry.second.chunks.front()->program()].agents = &entry.second;
  }

  void finish() {
    settle_who_has_work();
    while (take_stock()) {
      share_out();
      for (const std::size_t job : unfinished_) try_costliest_agents(job);
      for (auto& [program, account] : accounts_) prepare_for_round(*program, account);
      run_round();
    }
  }

 private:
  TreeAccount& leader_of(std::size_t job) {
    return accounts_.at(&progress_.chunks[progress_.jobs[job].next]->program());
  }

  // Chunk::has_work may err towards yes, and by how much is not part of a world's state.
  void settle_who_has_work() {
    for (const TickJob& job : progress_.jobs) {
      for (std::size_t index = job.next + (job.paused != nullptr); index < job.end; ++index) {
        progress_.chunks[index]->wake_due(world_.now);
        progress_.chunks[index]->note_earliest_wake();
      }
    }
  }

  // False when every job has ended.
  bool take_stock() {
    for (auto& entry : accounts_) {
      entry.second.chunks_left = 0;
      entry.second.leads_a_job = entry.second.tried = false;
    }
    unfinished_.clear();
    for (std::size_t number = 0; number < progress_.jobs.size(); ++number) {
      TickJob& job = progress_.jobs[number];
      for (const auto& [program, spent] : job.spent) accounts_.at(program).spent += spent;
      job.spent.clear();
      const auto has_work = [&](std::size_t index) {
        return (index == job.next && job.paused) || progress_.chunks[index]->has_work(world_.now);
      };
      while (job.next < job.end && !has_work(job.next)) ++job.next;
      if (job.next == job.end) continue;
      unfinished_.push_back(number);
      leader_of(number).leads_a_job = true;
      for (std::size_t index = job.next; index < job.end; ++index)
        accounts_.at(&progress_.chunks[index]->program()).chunks_left += has_work(index);
    }
    return !unfinished_.empty();
  }

  // Half the limit is assured to the trees in equal parts. Those that are running now share all that is
  // neither spent by the others nor assured to one that has yet to run.
  void share_out() {
    const auto competes = [](const TreeAccount& account) {
      return account.leads_a_job && account.cut == Cut::kNo;
    };
    std::uint64_t taken = 0, competitors = 0;
    for (const auto& [program, account] : accounts_) {
      competitors += competes(account);
      const bool waits = account.chunks_left > 0 && account.cut == Cut::kNo;
      if (!competes(account)) taken += std::max(account.spent.work, waits ? assured_work_ : 0);
    }
    const std::uint64_t each =
        (most_work_ - std::min(most_work_, taken)) / std::max<std::uint64_t>(competitors, 1);
    for (auto& [program, account] : accounts_) {
      if (account.cut == Cut::kNo)
        account.entitled = std::max({competes(account) ? each : 0, assured_work_, kLeastAllowance});
    }
  }

  Allowance allowance_of(const TreeAccount& account, std::uint64_t work) const {
    const std::uint64_t runaways = account.spent.runaways;
    return {{work, runaways < most_runaways_ ? most_runaways_ - runaways : kNoLimit},
            account.cut,
            account.cut_for_runaways};
  }

  void try_costliest_agents(std::size_t job) {
    TreeAccount& account = leader_of(job);
    PausedRun* const paused = progress_.jobs[job].paused.get();
    if (!paused || account.cut == Cut::kEverything || account.left() == 0 ||
        account.spent.runaways >= most_runaways_ || std::exchange(account.tried, true)) {
      return;
    }
    JobOutput& output = progress_.outputs[1 + job];
    give_room(output, room_after_jobs(progress_), 1);
    ChunkRun run(world_, *progress_.chunks[progress_.jobs[job].next], workspace_.state(),
                 progress_.output->batches[1 + job], output);
    run.try_costliest(allowance_of(account, account.left()), *paused, kAgentsTriedAtOnce);
    account.spent += run.spent();
  }

  void prepare_for_round(const Program& program, TreeAccount& account) {
    if (account.leads_a_job) {
      account.chunk_work = std::min(account.chunk_work * kGrowthEachRound, kNoLimit);
      account.jobs_let_in = std::min(account.jobs_let_in * kGrowthEachRound, kNoLimit);
    }
    if (account.chunks_left > 0 && account.spent.ran_away(most_runaways_)) cut_short(account, true);
    const std::uint64_t part =
        std::max(account.left() / std::max<std::size_t>(account.chunks_left, 1), kLeastAllowance);
    allowances_[&program] =
        allowance_of(account, account.left() == 0 ? 0 : std::min(part, account.chunk_work));
  }

  // The exit handlers of its agents then get a small budget of their own, and are tried as warily as a new
  // tree.
  void cut_short(TreeAccount& account, bool for_runaways) {
    if (account.cut == Cut::kNo) account.cut_for_runaways = for_runaways;
    account.cut = account.cut == Cut::kNo ? Cut::kSteps : Cut::kEverything;
    account.agents->proven = false;
    account.spent.runaways = 0;
    account.entitled = account.spent.work + std::max(assured_work_ / 4, kLeastAllowance);
    account.chunk_work = kLittleWork;
    account.jobs_let_in = account.cut == Cut::kSteps ? 1 : kNoLimit;
  }

  void run_round() {
    std::vector<std::size_t> ready;
    bool any_has_work_left = false;
    for (const std::size_t number : unfinished_) {
      const TickJob& job = progress_.jobs[number];
      const TreeAccount& account = leader_of(number);
      any_has_work_left |= account.left() > 0;
      const bool waits = (job.held || account.cut != Cut::kNo) && job.place >= account.jobs_let_in;
      if (account.left() > 0 && !waits) ready.push_back(number);
    }
    // A tree with no share left waits while others run, since they may leave some of theirs.
    if (!any_has_work_left) {
      for (auto& entry : accounts_) {
        if (entry.second.leads_a_job) cut_short(entry.second, false);
      }
    }
    const ByteRoom room = room_after_jobs(progress_);
    for (const std::size_t job : ready) give_room(progress_.outputs[1 + job], room, ready.size());
    const auto run = [&](std::size_t at, Workspace& taker) {
      run_job(world_, ready[at], taker, allowances_);
    };
    share_jobs(world_, ready.size(), run, workspace_, team_);
  }

  WorldState& world_;
  TickInProgress& progress_;
  Workspace& workspace_;
  Team* team_;
  const std::uint64_t most_work_;
  const std::uint64_t most_runaways_;
  const std::uint64_t assured_work_;
  // Nothing that is done to each in turn depends on their order, which is that of their addresses.
  std::map<const Program*, TreeAccount> accounts_;
  Allowances allowances_;
  std::vector<std::size_t> unfinished_;
};

}  // namespace

void finish_costly_tick(WorldState& world, Workspace& workspace, Team* team) {
  CostlyTick(world, workspace, team).finish();
}

}  // namespace brainyard
