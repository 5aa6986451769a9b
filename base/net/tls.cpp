#include "base/net/tls.hpp"

#include <fmt/core.h>

#include <boost/asio/ssl/context.hpp>
#include <ctime>
#include <stdexcept>

namespace brainyard {
namespace {

namespace ssl = boost::asio::ssl;

std::shared_ptr<ssl::context> new_tls_context(ssl::context::method method, const std::string& cert,
                                              const std::string& key, const std::string& ca) {
  auto context = std::make_shared<ssl::context>(method);
  context->set_options(ssl::context::no_tlsv1 | ssl::context::no_tlsv1_1);
  // An encrypted key is an error, and not a prompt on some terminal.
  context->set_password_callback([](std::size_t, ssl::context::password_purpose) { return std::string(); });
  boost::system::error_code error;
  const auto check = [&error](const std::string& file, const std::string& what) {
    if (error)
      throw std::runtime_error(fmt::format("{}: cannot use it as {}: {}", file, what, error.message()));
  };
  if (!ca.empty()) context->load_verify_file(ca, error);
  check(ca, "a list of authorities");
  if (cert.empty()) return context;
  context->use_certificate_chain_file(cert, error);
  check(cert, "a certificate");
  context->use_private_key_file(key, ssl::context::pem, error);
  check(key, "the key of " + cert);
  // Loading compares the key only with a certificate of its own algorithm.
  if (SSL_CTX_check_private_key(context->native_handle()) != 1)
    throw std::runtime_error(
        fmt::format("{}: cannot use it as the key of {}: it is of another kind", key, cert));
  return context;
}

}  // namespace

TlsContext make_server_tls(const std::string& cert, const std::string& key, const std::string& client_ca) {
  const auto context = new_tls_context(ssl::context::tls_server, cert, key, client_ca);
  // Connections are long, so resuming a session would save little, and it would skip the certificate check.
  context->set_options(SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context->native_handle(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context->native_handle(), 0);
  if (!client_ca.empty()) context->set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
  return {context, context->native_handle()};
}

TlsContext make_client_tls(const std::string& ca, const std::string& cert, const std::string& key) {
  const auto context = new_tls_context(ssl::context::tls_client, cert, key, ca);
  if (ca.empty()) context->set_default_verify_paths();
  context->set_verify_mode(ssl::verify_peer);
  return {context, context->native_handle()};
}

SSL* new_client_session(const TlsContext& context, const std::string& name) {
  SSL* const session = SSL_new(context.get());
  if (!session) throw std::bad_alloc();
  // The name that asks for a certificate may not be an IP address (RFC 6066).
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) == 1 ||
      (SSL_set1_host(session, name.c_str()) == 1 && SSL_set_tlsext_host_name(session, name.c_str()) == 1))
    return session;
  SSL_free(session);
  throw std::runtime_error("TLS cannot use that server name");
}

bool certificate_names(const TlsContext& context, const std::string& host) {
  X509* const certificate = SSL_CTX_get0_certificate(context.get());
  return X509_check_ip_asc(certificate, host.c_str(), 0) == 1 ||
         X509_check_host(certificate, host.data(), host.size(), 0, nullptr) == 1;
}

double tls_expiry(const TlsContext& context) {
  std::tm expiry{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context.get())), &expiry);
  return static_cast<double>(timegm(&expiry));
}

}  // namespace brainyard
