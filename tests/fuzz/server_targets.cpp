// The config file, and requests to the admin port as far as the choice of a route.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/files/files.hpp"
#include "server/admin/router.hpp"
#include "server/console/console.hpp"
#include "server/server_options.hpp"
#include "server/worlds/deployment.hpp"
#include "tests/fuzz/examples.hpp"
#include "tools/cli/config_file.hpp"

namespace brainyard::fuzz {
namespace {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) {
    expect(write(file_.get(), bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()),
           "a file in memory can be written");
  }

  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  Descriptor file_{memfd_create("fuzz", 0)};
};

void fuzz_config(std::string_view input) {
  ServerOptions options;
  Settings settings;
  options.declare(settings);
  const auto settings_of = [&settings](std::string_view command) {
    const std::vector<std::string_view> names = settings.names();
    return command == "serve" ? std::vector<std::string>(names.begin(), names.end())
                              : std::vector<std::string>{"admin"};
  };
  const MemoryFile file(input);
  try {
    read_config_file(file.path(), "serve", settings, settings_of, {"ctl", "serve"});
  } catch (const UsageError& error) {
    expect(std::string_view(error.what()).starts_with(file.path()), "an error names the file", error.what());
  }
}

Seeds config_seeds() {
  Seeds seeds = manual_blocks("toml");
  seeds.push_back(checkout_file("packaging/brainyard.toml.in"));
  seeds.push_back(checkout_file("docker/brainyard.toml"));
  seeds.emplace_back("linger = 1.5e1\nthreads = 0x2\ninsecure = true\nmax_frame_bytes = '2MiB'\n");
  seeds.emplace_back("serve = {canary = ['a*', \"\\u72fc\"], listen = '[::1]:0'}\nctl.admin = '''a:1'''\n");
  seeds.emplace_back("[[serve.state]]\nwhen = 2024-01-02T03:04:05.6+01:00\n");
  return seeds;
}

std::string converse(std::string_view input, std::size_t piece, const HttpHandler& handler) {
  const std::shared_ptr<Conversation> conversation = make_http_conversation(handler);
  conversation->start([] {});
  while (conversation->advance() == Conversation::Next::kRead) {
    const std::span<char> room = conversation->prepare();
    const std::size_t size = input.copy(room.data(), std::min(piece, room.size()));
    size == 0 ? conversation->finish() : conversation->commit(size);
    input.remove_prefix(size);
  }
  std::string output;
  conversation->take_output(output);
  conversation->close();
  return output;
}

std::vector<AdminRoute> every_route() {
  static Console console{};
  std::vector<AdminRoute> routes = admin_routes();
  for (const AdminRoute& route : console_routes(console)) routes.push_back(route);
  return routes;
}

void fuzz_admin(std::string_view input) {
  static const MemoryFile token("secret");
  static Credentials open({});
  static Credentials guarded({.admin_token_file = token.path()});
  for (Credentials* credentials : {&open, &guarded}) {
    // With no server behind it, the router answers 503 to whatever it would pass on to a route.
    AdminRouter router(every_route(), *credentials, {"brains.test"});
    bool needs_a_right = false;
    const std::string response =
        converse(input, credentials == &open ? input.size() : 1 + input.size() % 31,
                 [&](HttpRequest request, const HttpResponder& respond) {
                   needs_a_right = request.path.starts_with("/api/") || request.path == "/metrics";
                   matches_pattern(request.parameter("world"), request.parameter("match"));
                   router.handle(std::move(request), respond);
                 });
    expect(response.empty() || response.starts_with("HTTP/1.1 "), "an answer is HTTP", response);
    const bool let_in = needs_a_right && response.starts_with("HTTP/1.1 503");
    expect(credentials == &open || !let_in || input.find("secret") != std::string_view::npos,
           "nothing gets in without the token");
  }
}

Seeds admin_seeds() {
  Seeds seeds = {
      "POST /api/reload HTTP/1.1\r\nHost: [::1]:1\r\nTransfer-Encoding: "
      "chunked\r\n\r\n2;a=b\r\n{}\r\n0\r\nA: b\r\n\r\n",
      "POST /api/drain HTTP/1.0\r\nOrigin: http://brains.test\r\nHost: brains.test\r\nContent-Length: "
      "2\r\n\r\n{}",
      "HEAD /api/worlds?match=a*b*&world=aabb HTTP/1.1\r\nSec-Fetch-Site: none\r\n\r\n"};
  for (const AdminRoute& route : every_route()) {
    std::string query;
    for (const std::string_view name : route.parameters) query += fmt::format("{}=%31+&", name);
    seeds.push_back(
        fmt::format("{} {}?{} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\n\r\n",
                    route.method, route.path, query));
  }
  return seeds;
}

}  // namespace

std::vector<Target> server_targets() {
  return {{"config", fuzz_config, config_seeds, 100}, {"admin", fuzz_admin, admin_seeds, 300}};
}

}  // namespace brainyard::fuzz
