// TLS contexts for listening and for connecting. Making one throws, with the file's name and the cause.
#pragma once

#include <memory>
#include <string>

struct ssl_ctx_st;
struct ssl_st;

namespace brainyard {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

// With `client_ca`, a client must have a certificate that it signed.
TlsContext make_server_tls(const std::string& cert, const std::string& key, const std::string& client_ca);
// Without `ca` the system's authorities are trusted. `cert` and `key` may be empty.
TlsContext make_client_tls(const std::string& ca, const std::string& cert, const std::string& key);

// For an Asio stream to take over. The server's certificate must have that DNS name or IP address.
ssl_st* new_client_session(const TlsContext& context, const std::string& name);

// Whether a client that connects to this DNS name or IP address accepts the context's own certificate.
bool certificate_names(const TlsContext& context, const std::string& host);

// When the context's own certificate expires, in Unix time.
double tls_expiry(const TlsContext& context);

}  // namespace brainyard
