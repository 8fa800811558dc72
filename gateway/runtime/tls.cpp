#include "gateway/runtime/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstring>
#include <map>

namespace psgate::gateway::tls {
namespace {

using codec::fail;
using codec::Reason;

// The earliest of OpenSSL's errors, which is the cause of the others.
std::string take_error() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::strerror(ERR_GET_REASON(code));
  const char* text = ERR_reason_error_string(code);
  return text != nullptr ? text : "the connection ended";
}

codec::Status used(int result, std::string_view what, const std::filesystem::path& file) {
  if (result == 1) return {};
  return fail(Reason::ssl_initialization_error, "cannot use {} as {}: {}", file.string(), what, take_error());
}

Name name_of(const X509_NAME* name) {
  Name parts;
  for (int index = X509_NAME_entry_count(name) - 1; index >= 0; --index) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, index);
    const char* key = OBJ_nid2sn(OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry)));
    unsigned char* value = nullptr;
    const int size = ASN1_STRING_to_UTF8(&value, X509_NAME_ENTRY_get_data(entry));
    if (size >= 0 && key != nullptr) parts.emplace_back(key, std::string(value, value + size));
    OPENSSL_free(value);
  }
  return parts;
}

std::string serial_number_of(const X509* certificate) {
  const ASN1_INTEGER* number = X509_get0_serialNumber(certificate);
  char* digits = OPENSSL_buf2hexstr(ASN1_STRING_get0_data(number), ASN1_STRING_length(number));
  std::string text = digits != nullptr ? digits : "";
  OPENSSL_free(digits);
  return text;
}

// Whether each is of TLS 1.3, by its standard name.
const std::map<std::string, bool, std::less<>>& default_ciphers() {
  static const auto ciphers = [] {
    const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
    if (!context) throw std::bad_alloc();
    std::map<std::string, bool, std::less<>> found;
    const STACK_OF(SSL_CIPHER)* all = SSL_CTX_get_ciphers(context.get());
    for (int index = 0; index < sk_SSL_CIPHER_num(all); ++index) {
      const SSL_CIPHER* cipher = sk_SSL_CIPHER_value(all, index);
      found.emplace(SSL_CIPHER_standard_name(cipher), SSL_CIPHER_get_kx_nid(cipher) == NID_kx_any);
    }
    return found;
  }();
  return ciphers;
}

codec::Status offer_only(SSL_CTX* context, std::string_view cipher_spec) {
  PSGATE_CHECK(check_cipher_spec(cipher_spec));
  const CipherSpec wanted = find_cipher_spec(cipher_spec).value_or(CipherSpec());
  if (!wanted.allows_tls12) SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  if (!wanted.allows_tls13) SSL_CTX_set_max_proto_version(context, TLS1_2_VERSION);
  if (wanted.cipher.empty()) return {};
  const auto set = wanted.allows_tls13 ? SSL_CTX_set_ciphersuites : SSL_CTX_set_cipher_list;
  if (set(context, OPENSSL_cipher_name(wanted.cipher.c_str())) == 1) return {};
  return fail(Reason::ssl_initialization_error, "cannot use cipher {}: {}", wanted.cipher, take_error());
}

bool is_address(const std::string& host) {
  ASN1_OCTET_STRING* address = a2i_IPADDRESS(host.c_str());
  const bool parsed = address != nullptr;
  ASN1_OCTET_STRING_free(address);
  return parsed;
}

}  // namespace

std::optional<CipherSpec> find_cipher_spec(std::string_view name) {
  if (name == "ANY" || name == "ANY_TLS12_OR_HIGHER") return CipherSpec();
  if (name == "ANY_TLS12") return CipherSpec{.allows_tls13 = false};
  if (name == "ANY_TLS13" || name == "ANY_TLS13_OR_HIGHER") return CipherSpec{.allows_tls12 = false};
  std::string standard(name);
  // MQ shortens these, as its names have 32 characters at most.
  for (const std::string_view exchange : {"ECDHE_RSA_", "ECDHE_ECDSA_"}) {
    if (name.starts_with(exchange)) standard = fmt::format("TLS_{}WITH_{}", exchange, name.substr(exchange.size()));
  }
  const auto found = default_ciphers().find(standard);
  if (found == default_ciphers().end()) return std::nullopt;
  return CipherSpec{!found->second, found->second, std::move(standard)};
}

codec::Status check_cipher_spec(std::string_view name) {
  if (name.empty() || find_cipher_spec(name)) return {};
  return fail(Reason::ssl_initialization_error,
              "there is no cipher {} here; name one such as ECDHE_RSA_AES_256_GCM_SHA384, TLS_AES_128_GCM_SHA256 or "
              "ANY_TLS12_OR_HIGHER",
              codec::quoted(name));
}

codec::Result<Context> Context::for_server(const Files& files) { return load(files, true); }

codec::Result<Context> Context::for_client(const Files& files) { return load(files, false); }

codec::Result<Context> Context::load(const Files& files, bool is_server) {
  Context made;
  made.context_.reset(SSL_CTX_new(is_server ? TLS_server_method() : TLS_client_method()), SSL_CTX_free);
  SSL_CTX* context = made.context_.get();
  if (context == nullptr) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  if (!is_server) PSGATE_CHECK(offer_only(context, files.cipher_spec));
  // With no resumption, each connection is judged by the certificates then in force.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  // Or OpenSSL would stop to ask for a pass phrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });

  if (!files.certificate.empty()) {
    const std::filesystem::path& key = files.key.empty() ? files.certificate : files.key;
    PSGATE_CHECK(used(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()), "a PEM certificate",
                      files.certificate));
    PSGATE_CHECK(
        used(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), "an unencrypted PEM key", key));
    PSGATE_CHECK(used(SSL_CTX_check_private_key(context), "the certificate's key", key));
  }
  if (!files.authorities.empty()) {
    PSGATE_CHECK(
        used(SSL_CTX_load_verify_file(context, files.authorities.c_str()), "PEM certificates", files.authorities));
    if (is_server) SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(files.authorities.c_str()));
  } else if (!is_server) {
    SSL_CTX_set_default_verify_paths(context);
  }
  // A server asks for a certificate, and each channel says whether it needs one.
  if (!is_server || !files.authorities.empty()) SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  return made;
}

Session::Session(const Context& context, const std::string& host, bool checks_host)
    : ssl_(SSL_new(context.context_.get()), SSL_free) {
  SSL* ssl = ssl_.get();
  if (ssl == nullptr) throw std::bad_alloc();
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  host.empty() ? SSL_set_accept_state(ssl) : SSL_set_connect_state(ssl);
  if (host.empty()) return;
  if (checks_host && SSL_set1_host(ssl, host.c_str()) != 1) throw std::invalid_argument("TLS cannot check " + host);
  // Routers pick a certificate and a backend by this name. RFC 6066 allows no address there. Only a name too long for
  // any certificate is refused.
  if (!is_address(host)) SSL_set_tlsext_host_name(ssl, host.c_str());
}

codec::Result<codec::Bytes> Session::receive(codec::ByteView bytes) {
  SSL* ssl = ssl_.get();
  BIO_write(SSL_get_rbio(ssl), bytes.data(), static_cast<int>(bytes.size()));
  codec::Bytes plain;
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;  // NOLINT(*-member-init)
  std::size_t size = 0;
  ERR_clear_error();
  while (SSL_read_ex(ssl, record.data(), record.size(), &size) == 1) plain.append(record.data(), size);
  const int error = SSL_get_error(ssl, 0);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_ZERO_RETURN) return plain;
  const long verdict = SSL_get_verify_result(ssl);
  if (verdict == X509_V_OK) return fail(Reason::jsse_error, "TLS failed: {}", take_error());
  return fail(Reason::jsse_error, "the peer's certificate is refused: {}; see --tls-ca",
              X509_verify_cert_error_string(verdict));
}

codec::Status Session::send(codec::ByteView plain) {
  std::size_t written = 0;
  ERR_clear_error();
  if (plain.empty() || SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &written) == 1) return {};
  return fail(Reason::jsse_error, "TLS failed: {}", take_error());
}

void Session::say_goodbye() {
  if (established()) SSL_shutdown(ssl_.get());
}

std::size_t Session::output_size() const { return BIO_ctrl_pending(SSL_get_wbio(ssl_.get())); }

codec::Bytes Session::take_output() {
  codec::Bytes output(output_size(), '\0');
  BIO_read(SSL_get_wbio(ssl_.get()), output.data(), static_cast<int>(output.size()));
  // A memory BIO never shrinks.
  if (output.size() > SSL3_RT_MAX_PLAIN_LENGTH) SSL_set0_wbio(ssl_.get(), BIO_new(BIO_s_mem()));
  return output;
}

bool Session::established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

Agreement Session::agreement() const {
  const SSL* ssl = ssl_.get();
  const X509* certificate = SSL_get0_peer_certificate(ssl);
  return {SSL_version(ssl) >= TLS1_3_VERSION, SSL_CIPHER_standard_name(SSL_get_current_cipher(ssl)),
          certificate != nullptr ? name_of(X509_get_subject_name(certificate)) : Name(),
          certificate != nullptr ? serial_number_of(certificate) : "",
          certificate != nullptr ? name_of(X509_get_issuer_name(certificate)) : Name()};
}

}  // namespace psgate::gateway::tls
