#include "server/net/access_options.hpp"

namespace brainyard {

void AccessOptions::declare_for_console(Settings& settings) {
  settings.text("admin-token-file", "FILE", "Tokens that may read and change things on the admin port",
                admin_token_file);
  settings.flag("insecure", "Allow listening beyond loopback without tokens", insecure);
}

void AccessOptions::declare(Settings& settings) {
  settings.section("Access");
  settings.text("token-file", "FILE", "Tokens, one to a line, of which games must show one", token_file);
  declare_for_console(settings);
  settings.text("admin-read-token-file", "FILE", "Tokens that may only read there", admin_read_token_file);
  settings.text("tls-cert", "FILE", "A PEM certificate chain; both ports then speak only TLS", tls_cert);
  settings.text("tls-key", "FILE", "Its PEM private key", tls_key);
  settings.text("tls-client-ca", "FILE", "Admit only clients with a certificate from these PEM authorities",
                tls_client_ca);
  settings.texts("admin-host", "NAME", "A DNS name by which the admin port may be reached without a token",
                 admin_hosts);
}

}  // namespace brainyard
