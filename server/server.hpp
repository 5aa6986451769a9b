// A whole server on threads of its own, for `serve`, the demo and benchmarks. It touches no signal.
#pragma once

#include <memory>
#include <string>

#include "server/server_options.hpp"

namespace brainyard {

class Server {
 public:
  // Loads the brains and accepts connections. Throws if it cannot, after logging any problems in the files.
  explicit Server(const ServerOptions& options);
  // Stops, and waits for every tick.
  ~Server();

  // Finishes the ticks in hand, sends their replies, and stores the worlds. Call it once at most.
  // False if a world is stuck. The others are then stored, and the process should end without destroying
  // this.
  bool stop();

  // With the ports that were picked.
  Address listen_address() const;
  Address admin_address() const;

  std::string version() const;
  // Empty unless the files on disk were refused.
  Diagnostics reload_errors() const;
  // Reads the trees, scripts, tokens and certificates again, and returns when that is done.
  void reload();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brainyard
