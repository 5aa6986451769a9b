#include "base/net/tls.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <ctime>
#include <stdexcept>
#include <system_error>

namespace brainyard {
namespace {

void check_tls(int result, std::string_view what, const std::string& file) {
  if (result != 1)
    throw std::runtime_error(fmt::format("{}: cannot use it as {}: {}", file, what, take_tls_error()));
}

TlsContext new_tls_context(const SSL_METHOD* method, const std::string& cert, const std::string& key) {
  TlsContext context(SSL_CTX_new(method), SSL_CTX_free);
  if (!context) throw std::runtime_error("cannot set up TLS: " + take_tls_error());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // An encrypted key is an error, and not a prompt on some terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  if (cert.empty()) return context;
  check_tls(SSL_CTX_use_certificate_chain_file(context.get(), cert.c_str()), "a certificate", cert);
  check_tls(SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM), "the key of " + cert,
            key);
  check_tls(SSL_CTX_check_private_key(context.get()), "the key of " + cert, key);
  return context;
}

void trust(const TlsContext& context, const std::string& ca) {
  check_tls(SSL_CTX_load_verify_file(context.get(), ca.c_str()), "a list of authorities", ca);
}

}  // namespace

TlsContext make_server_tls(const std::string& cert, const std::string& key, const std::string& client_ca) {
  TlsContext context = new_tls_context(TLS_server_method(), cert, key);
  // Connections are long, so resuming a session would save little, and it would skip the certificate check.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  if (client_ca.empty()) return context;
  trust(context, client_ca);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return context;
}

TlsContext make_client_tls(const std::string& ca, const std::string& cert, const std::string& key) {
  TlsContext context = new_tls_context(TLS_client_method(), cert, key);
  if (ca.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else {
    trust(context, ca);
  }
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  return context;
}

std::string take_tls_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason ? reason : "the connection broke off";
}

double tls_expiry(const TlsContext& context) {
  std::tm expiry{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context.get())), &expiry);
  return static_cast<double>(timegm(&expiry));
}

}  // namespace brainyard
