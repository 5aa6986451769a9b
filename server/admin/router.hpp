// Takes the admin port's requests: checks who asks, finds the route, and keeps slow ones off the port's
// thread.
#pragma once

#include <atomic>
#include <future>
#include <list>

#include "base/log/log.hpp"
#include "server/admin/routes.hpp"

namespace brainyard {

class AdminRouter {
 public:
  AdminRouter(std::vector<AdminRoute> routes, const Credentials& credentials,
              std::vector<std::string> own_names)
      : routes_(std::move(routes)), credentials_(credentials), own_names_(std::move(own_names)) {}

  // Until this, every answer is 503. The view must outlast the router.
  void open(const AdminView& view) { view_ = &view; }
  // Only a request that will be let in may send a whole tree file. 0 for any other.
  std::uint64_t body_limit(const HttpRequest& head) const;
  // For one thread only.
  void handle(HttpRequest request, const HttpResponder& respond);

 private:
  void log_refusal(const HttpRequest& request, const HttpResponse& refusal);

  const std::vector<AdminRoute> routes_;
  const Credentials& credentials_;
  const std::vector<std::string> own_names_;
  LimitedLog refusal_log_{1, 10};
  std::atomic<const AdminView*> view_ = nullptr;
  std::list<std::future<void>> in_hand_;  // Destroying one waits for its thread.
};

}  // namespace brainyard
