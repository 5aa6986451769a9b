#include "tools/bots/swarm_console.hpp"

#include <boost/algorithm/hex.hpp>

#include "base/log/log.hpp"
#include "base/text/json_fields.hpp"
#include "core/load/json.hpp"
#include "server/admin/parameters.hpp"
#include "server/admin/routes.hpp"
#include "server/worlds/world_host.hpp"
#include "tools/bots/bot_trees.hpp"
#include "tools/bots/served_world.hpp"
#include "tools/reports/live.hpp"

namespace brainyard::swarm {
namespace {

Value packet_value(const LoggedPacket& packet) {
  return json_object({{"number", packet.number},
                      {"time", packet.time},
                      {"direction", std::string_view(packet.sent ? "sent" : "received")},
                      {"connection", packet.connection},
                      {"bytes", packet.size},
                      {"hex", boost::algorithm::hex_lower(packet.bytes)},
                      {"decoded", text_or_null(packet.decoded)}});
}

}  // namespace

SwarmConsole::SwarmConsole(const Plan& plan, const BotOptions& options)
    : plan_(plan), server_(server_options(options)) {
  check_plans_trees(plan, *host_->deployment()->live->library, options.brains.folders.trees);
}

ServerOptions SwarmConsole::server_options(const BotOptions& options) {
  ServerOptions server{.brains = options.brains, .listen = {}, .admin = options.admin, .state = "none"};
  server.access = options.access;
  server.extend = [this](WorldHost& host, std::vector<AdminRoute>& routes) {
    host_ = &host;
    add_routes(routes);
  };
  return server;
}

std::shared_ptr<BrainWorld> SwarmConsole::make_world(std::size_t thread) {
  return make_served_world(*host_, thread, plan_.seed);
}

std::shared_ptr<void> SwarmConsole::show(std::deque<BotThread>& threads) {
  for (BotThread& thread : threads) thread.measurements().share_totals();
  const auto look_at = [this](std::deque<BotThread>* shown) {
    const std::lock_guard lock(mutex_);
    threads_ = shown;
  };
  look_at(&threads);
  log_info("the console is at http://{}/", to_string(server_.admin_address()));
  return {this, [look_at](SwarmConsole*) { look_at(nullptr); }};
}

void SwarmConsole::add_routes(std::vector<AdminRoute>& routes) {
  AdminRoute& metrics = *std::ranges::find(routes, "/metrics", &AdminRoute::path);
  metrics.answer = [this, usual = metrics.answer](const AdminView& view, const HttpRequest& request) {
    HttpResponse response = usual(view, request);
    const Figures now = figures();
    response.body += results_as_metrics(now.totals, now.bots);
    return response;
  };
  AdminRoute& overview = *std::ranges::find(routes, "/api/overview", &AdminRoute::path);
  overview.answer = [usual = overview.answer](const AdminView& view, const HttpRequest& request) {
    const Value totals = parse_json_value(usual(view, request).body);
    return json_response(200, totals.with_field(Value::string("swarm"), Value::boolean(true)));
  };
  const auto answer_swarm = [this](const AdminView&, const HttpRequest&) {
    const Figures now = figures();
    return json_response(200, live_results_value(now.totals, now.bots, now.seconds, plan_.seconds()));
  };
  const auto answer_packets = [this](const AdminView&, const HttpRequest& request) {
    return json_response(200, packets(request));
  };
  routes.push_back({"GET", "/api/swarm", Right::kRead, false, {}, answer_swarm});
  routes.push_back({"GET", "/api/packets", Right::kRead, false, {"agent", "after"}, answer_packets});
}

SwarmConsole::Figures SwarmConsole::figures() {
  const std::lock_guard lock(mutex_);
  Figures figures;
  if (!threads_) return figures;
  for (BotThread& thread : *threads_) {
    figures.totals.add(thread.measurements().totals());
    figures.bots += thread.measurements().bots();
    figures.seconds = thread.measurements().now();
  }
  return figures;
}

Value SwarmConsole::packets(const HttpRequest& request) {
  const AgentId bot = count_parameter(request, "agent");
  const std::lock_guard lock(mutex_);
  if (!threads_) throw HttpError(503, "the bots are not playing");
  const auto owner =
      std::ranges::find_if(*threads_, [bot](const BotThread& thread) { return thread.has_bot(bot); });
  if (owner == threads_->end()) throw HttpError(404, fmt::format("this swarm has no bot {}", bot));
  const auto logged = owner->packets().read(bot, optional_count(request, "after").value_or(0));
  if (!logged)
    throw HttpError(429,
                    fmt::format("the packets of {} bots are being watched already", PacketLog::kMostBots));
  return json_object({{"packets", json_list(*logged, packet_value)}});
}

}  // namespace brainyard::swarm
