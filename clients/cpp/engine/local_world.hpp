// A world in this process. It takes the requests that a server would, so the two cannot drift apart.
#pragma once

#include <set>

#include "base/threads/thread_team.hpp"
#include "brainyard/engine.hpp"
#include "clients/cpp/src/backend.hpp"
#include "core/load/project.hpp"
#include "proto/messages/messages.hpp"

namespace brainyard::game {

struct LoadedVersion {
  ProjectFiles files;
  UnknownLeaves unknown_leaves;
  std::shared_ptr<const Library> library;
  std::vector<Problem> warnings;
};

class LocalWorld;

struct Engine::Shared {
  Shared(const EngineOptions& given, const LoadOptions& loading)
      : options(given), load(loading), team(given.threads) {}

  EngineOptions options;
  LoadOptions load;
  ThreadTeam team;
  std::shared_ptr<const LoadedVersion> live;
  std::set<const LocalWorld*> worlds;
};

class LocalWorld : public Backend {
 public:
  LocalWorld(std::shared_ptr<Engine::Shared> engine, std::shared_ptr<const LoadedVersion> version,
             brainyard::World world);
  ~LocalWorld() override { engine_->worlds.erase(this); }

  void send_tick(TickToSend tick) override;
  void send_request(std::uint64_t ref, std::string op) override;
  Reply* next() override;
  void close() override;

  // Only while connected.
  const brainyard::World& world() const { return *world_; }
  const std::shared_ptr<const LoadedVersion>& version() const { return version_; }

 private:
  void follow_live_version();
  void log_report() const;
  ReplyBody answer() const;

  std::shared_ptr<Engine::Shared> engine_;
  std::shared_ptr<const LoadedVersion> version_;
  std::weak_ptr<const LoadedVersion> refused_;  // It lacks a tree that this world uses.
  std::optional<brainyard::World> world_;
  std::string frame_;
  Request request_;
  TickOutput output_;
  std::string replies_;
  std::size_t replies_taken_ = 0;
  Reply reply_;
};

}  // namespace brainyard::game
