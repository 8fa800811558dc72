#include "gateway/nats/login.hpp"

#include <sodium.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fstream>

namespace psgate::gateway::nats {
namespace {

using codec::fail;
using codec::Reason;

// Not by a URL library: a password may hold any character but a comma, and is never percent-decoded.
std::optional<Url> parse_url(std::string_view text) {
  constexpr std::uint16_t default_port = 4222;
  constexpr std::size_t none = std::string_view::npos;
  Url url{.needs_tls = boost::istarts_with(text, "tls://")};
  const auto is_for_the_web = [&](std::string_view start) { return boost::istarts_with(text, start); };
  if (text.empty() || std::ranges::any_of(std::array{"http://", "https://", "ws://", "wss://"}, is_for_the_web)) {
    return std::nullopt;
  }
  if (const std::size_t scheme = text.find("://"); scheme != none) text.remove_prefix(scheme + 3);
  if (const std::size_t at = text.rfind('@'); at != none) {
    const std::size_t colon = std::min(text.find(':'), at);
    url.user = text.substr(0, colon);
    if (colon < at) url.password = text.substr(colon + 1, at - colon - 1);
    text.remove_prefix(at + 1);
  }
  std::string_view host = text.substr(0, text.find('/')), port;
  if (const std::size_t colon = host.rfind(':'); colon != none && !host.ends_with(']')) {
    port = host.substr(colon + 1);
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto number = port.empty() ? default_port : codec::parse_number<std::uint16_t>(port);
  if (!number) return std::nullopt;
  url.endpoint = {host.empty() ? "localhost" : std::string(host), *number};
  return url;
}

// An NKey seed is base 32 for two bytes that give its type, an Ed25519 seed, and a checksum.
std::optional<std::string> sign(std::string_view nkey_seed, std::string_view nonce) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  constexpr std::size_t type_size = 2, checksum_size = 2;
  std::vector<unsigned char> seed;
  unsigned bits = 0, count = 0;
  for (const char digit : nkey_seed) {
    const std::size_t value = digits.find(digit);
    if (value == std::string_view::npos) return std::nullopt;
    bits = bits << 5 | static_cast<unsigned>(value);
    count += 5;
    if (count < 8) continue;
    count -= 8;
    seed.push_back(static_cast<unsigned char>(bits >> count));
  }
  if (seed.size() != type_size + crypto_sign_SEEDBYTES + checksum_size) return std::nullopt;
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");

  std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> public_key{};
  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> secret_key{};
  std::array<unsigned char, crypto_sign_BYTES> signature{};
  crypto_sign_seed_keypair(public_key.data(), secret_key.data(), &seed[type_size]);
  crypto_sign_detached(signature.data(), nullptr, reinterpret_cast<const unsigned char*>(nonce.data()), nonce.size(),
                       secret_key.data());
  std::array<char, 2 * signature.size()> text{};
  return sodium_bin2base64(text.data(), text.size(), signature.data(), signature.size(),
                           sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

// The file has a JWT and then a seed, each on the line after one like "-----BEGIN NATS USER JWT-----".
codec::Status add_credentials(const std::string& path, std::string_view nonce, boost::json::object& login) {
  std::ifstream file(path);
  if (!file) return fail(Reason::not_authorized, "--nats-creds: cannot read {}", path);
  std::vector<std::string> parts;
  bool is_inside = false;
  for (std::string line; std::getline(file, line);) {
    const std::string_view text = codec::trim_space(line);
    if (text.starts_with("---") && text.ends_with("---")) {
      is_inside = !is_inside;
    } else if (is_inside && !text.empty()) {
      parts.emplace_back(text);
    }
  }
  const auto signature = parts.size() >= 2 ? sign(parts[1], nonce) : std::nullopt;
  if (!signature) return fail(Reason::not_authorized, "--nats-creds: {} does not hold a JWT and an NKey seed", path);
  login["jwt"] = parts[0];
  login["sig"] = *signature;
  return {};
}

}  // namespace

codec::Result<std::vector<Url>> Url::parse_list(std::string_view text) {
  std::vector<Url> urls;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(',', start), text.size());
    auto url = parse_url(codec::trim_space(text.substr(start, end - start)));
    if (!url) {
      return fail(Reason::host_not_available, "URL {} is not like nats://HOST:PORT, with a port up to 65535",
                  urls.size() + 1);
    }
    urls.push_back(std::move(*url));
  }
  return urls;
}

codec::Result<std::string> Login::line_for(const Url& url, const Info& greeting, bool uses_tls) const {
  boost::json::object login{{"name", client_name},   {"lang", "C++"},           {"protocol", 1},
                            {"verbose", false},      {"pedantic", false},       {"headers", true},
                            {"no_responders", true}, {"tls_required", uses_tls}};
  if (!url.password.empty()) {
    login["user"] = url.user;
    login["pass"] = url.password;
  } else if (!url.user.empty()) {
    login["auth_token"] = url.user;
  }
  if (!credentials_file.empty()) PSGATE_CHECK(add_credentials(credentials_file, greeting.nonce, login));
  return fmt::format("CONNECT {}\r\n", boost::json::serialize(login));
}

}  // namespace psgate::gateway::nats
