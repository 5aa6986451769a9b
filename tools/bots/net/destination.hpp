// Where a connection goes, and how it is to be made.
#pragma once

#include "base/net/tls.hpp"
#include "base/settings/settings.hpp"
#include "tools/bots/net/connection.hpp"

namespace brainyard::swarm {

struct GameUrl {
  bool is_secure() const { return scheme == "tls" || scheme == "wss" || scheme == "https"; }
  // As a Host header gives it: without the scheme's usual port.
  std::string authority() const;

  std::string scheme;  // In lower case.
  Address address;
  std::string path;  // With any query, as it is sent. It may be empty.
};

// HOST:PORT alone means TCP. Throws UsageError.
GameUrl parse_game_url(std::string_view text);

struct Destination {
  GameUrl url;
  TlsContext tls;            // Used if the URL is secure.
  std::string server_name;   // What the certificate must name.
  HttpHeaders headers;       // Of a WebSocket's handshake.
  std::size_t limit = 0;     // The longest message to receive.
  double timeout = 0;        // After which a server that acknowledges nothing counts as gone.
  std::uint32_t conv = 0;    // KCP's number for the conversation.
  std::size_t mtu = 0;       // KCP.
  std::size_t channels = 0;  // This and the rest are ENet's.
  std::uint32_t data = 0;
  bool checksum = false;
  bool compress = false;
};

}  // namespace brainyard::swarm
