// One world's records: a claim, and two checkpoints of which each new one replaces the older.
// A failure is logged and counted here. Calls that say "waits" use the store, so no tick thread makes them.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "proto/messages/messages.hpp"
#include "server/storage/records.hpp"
#include "server/storage/store.hpp"
#include "server/storage/version.hpp"
#include "server/storage/version_needs.hpp"

namespace brainyard {

class WorldArchive;

// A world as it comes out of the store.
struct Resumption {
  Claim claim;
  std::optional<World> world;  // Nothing at tick 0, and then the rest is empty too.
  std::shared_ptr<Version> version;
  Checkpoint checkpoint;
  bool damaged = false;  // One of its checkpoints could not be used.
};

class StoredWorld : public std::enable_shared_from_this<StoredWorld> {
 public:
  using Capture = std::function<Checkpoint()>;

  // A world as it stood between two ticks, whose bytes any thread can make later.
  struct Copy {
    std::uint64_t bytes = 0;
    Capture capture;
  };

  // Neither, if nothing is stored.
  struct Loaded {
    std::optional<Resumption> found;
    std::optional<Refusal> refusal;
  };

  StoredWorld(WorldArchive& archive, std::string key) : archive_(archive), key_(std::move(key)) {}

  // Waits. Learns, at start, what an earlier process left.
  void survey();
  // Waits. In a cluster, this must come before any other use of the records.
  std::optional<Refusal> take(const std::string& name);
  // Waits. Lets other servers take the world, so it must not answer again whatever comes of this.
  void release();
  // Waits.
  Loaded load(const std::string& name);
  // Waits. The world is in memory, on these terms.
  void claim(const Claim& claim);
  // Waits. Brings both checkpoints up to `tick`; until that has happened, no tick is durable.
  void rebase(TickNumber tick, const Capture& capture);
  // Waits. The world is about to leave memory, which it should not if this gives false.
  bool put_away(TickNumber tick, const Capture& capture);
  // Waits. False if the records are still there.
  bool remove();
  // Waits. Removes the records, or in a cluster releases them, if `still_unwanted`. That is asked while no
  // other call can be under way.
  void drop(const std::function<bool()>& still_unwanted);

  // False while its last checkpoint, or too much of other worlds', has yet to be written.
  bool takes_checkpoint() const;
  // Copies now, and gives the rest of the work, which waits. Null if copying failed.
  std::function<void()> begin_checkpoint(const std::function<Copy()>& copy);

  // The tick of the older checkpoint, so that losing the newer loses nothing that was promised.
  std::optional<TickNumber> durable() const;
  VersionNeeds& needs() { return needs_; }
  bool empty() const { return empty_; }
  // The highest that its records have held.
  std::uint64_t epoch() const { return epoch_; }
  // What take() gave; null and 0 outside a cluster.
  const std::shared_ptr<const Lease>& lease() const { return taken_.lease; }
  std::uint64_t cluster_epoch() const { return taken_.last_epoch; }
  // In milliseconds. For a world that did not leave in good order, the first call starts the count.
  std::uint64_t time_unused();

 private:
  static constexpr TickNumber kNoTick = UINT64_MAX;
  static constexpr RecordName kSlotRecords[] = {RecordName::kCheckpointA, RecordName::kCheckpointB};

  Store& store() const;
  void read_claim();
  Refusal cannot_resume(const std::string& name, const std::exception& error);
  void forget_records();
  void release_records();
  Loaded read_records(const std::string& name);
  bool restore(Checkpoint& checkpoint, Resumption& into, std::string& problem);
  bool attempt(const std::function<void()>& work);
  void write_claim();
  void write_checkpoint(Checkpoint checkpoint);
  bool remove_records();
  void publish_durable();

  WorldArchive& archive_;
  const std::string key_;
  VersionNeeds needs_;
  std::atomic<bool> empty_ = true;
  std::atomic<bool> writing_ = false;
  std::atomic<std::uint64_t> epoch_ = 0;
  std::atomic<std::uint64_t> unused_since_ = 0;
  std::atomic<TickNumber> durable_ = kNoTick;
  std::atomic<std::uint64_t> turn_ = 0;  // A queued checkpoint of an earlier turn has been overtaken.

  std::mutex mutex_;  // Held while the store is used.
  SharedStore::Taken taken_;
  Claim claim_;
  bool claim_written_ = false;
  std::array<TickNumber, 2> ticks_{};  // By slot. An empty one stands for tick 0, a damaged one is kNoTick.
  std::size_t older_ = 0;
  std::uint64_t sequence_ = 0;
  TickNumber least_durable_ = 0;  // The holder cannot resend the ticks up to this one.
};

}  // namespace brainyard
