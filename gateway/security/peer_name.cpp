#include "gateway/security/peer_name.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/token_functions.hpp>
#include <boost/tokenizer.hpp>
#include <map>

namespace psgate::gateway {
namespace {

// MQ's names for the parts, where OpenSSL has others.
std::string usual_key(const std::string& key) {
  static const std::map<std::string, std::string> synonyms{
      {"S", "ST"},          {"SP", "ST"},      {"T", "TITLE"},        {"E", "EMAILADDRESS"}, {"MAIL", "EMAILADDRESS"},
      {"PC", "POSTALCODE"}, {"USERID", "UID"}, {"DNQ", "DNQUALIFIER"}};
  std::string upper = boost::to_upper_copy(boost::trim_copy(key));
  return synonyms.contains(upper) ? synonyms.at(upper) : upper;
}

bool value_matches(std::string_view pattern, std::string_view value) {
  const bool open_start = pattern.starts_with('*');
  if (open_start) pattern.remove_prefix(1);
  const bool open_end = pattern.ends_with('*');
  if (open_end) pattern.remove_suffix(1);
  if (open_start) return open_end ? boost::icontains(value, pattern) : boost::iends_with(value, pattern);
  return open_end ? boost::istarts_with(value, pattern) : boost::iequals(value, pattern);
}

// MQ writes 0A:1B, OpenSSL 0A1B and Java a1b.
bool serial_number_matches(std::string_view pattern, std::string_view serial_number) {
  if (pattern.empty() || serial_number.empty()) return false;
  const auto significant_digits = [](std::string_view number) {
    std::string digits(number);
    std::erase(digits, ':');
    return digits.erase(0, digits.find_first_not_of('0'));
  };
  return value_matches(pattern, serial_number) ||
         boost::iequals(significant_digits(pattern), significant_digits(serial_number));
}

}  // namespace

codec::Result<tls::Name> parse_peer_name(std::string_view pattern) {
  const auto malformed = [&] {
    return codec::fail(codec::Reason::ssl_peer_name_error, "{} is not like CN=name,O=\"a, b\"", codec::quoted(pattern));
  };
  // A backslash keeps the next character, as a quote keeps all up to the next.
  using Separator = boost::escaped_list_separator<char>;
  const std::string text(pattern);
  tls::Name name;
  try {
    for (const std::string& part : boost::tokenizer<Separator>(text, Separator("\\", ",;", "\""))) {
      const std::size_t equals = part.find('=');
      if (equals == std::string::npos || equals == 0) return malformed();
      name.emplace_back(usual_key(part.substr(0, equals)), boost::trim_copy(part.substr(equals + 1)));
    }
  } catch (const boost::escaped_list_error&) {
    return malformed();
  }
  return name;
}

bool peer_name_matches(std::string_view pattern, const tls::Name& subject, std::string_view serial_number) {
  const tls::Name wanted = parse_peer_name(pattern).value_or(tls::Name());
  tls::Name left = subject;
  return !wanted.empty() && std::ranges::all_of(wanted, [&](const auto& part) {
    if (part.first == "SERIALNUMBER" && serial_number_matches(part.second, serial_number)) return true;
    const auto found = std::ranges::find(left, part.first, [](const auto& one) { return usual_key(one.first); });
    if (found == left.end() || !value_matches(part.second, found->second)) return false;
    left.erase(found);
    return true;
  });
}

std::vector<int> breadth_of_peer_name(std::string_view pattern) {
  constexpr std::string_view order[] = {"SERIALNUMBER",
                                        "EMAILADDRESS",
                                        "UID",
                                        "CN",
                                        "TITLE",
                                        "OU",
                                        "DC",
                                        "O",
                                        "STREET",
                                        "L",
                                        "ST",
                                        "POSTALCODE",
                                        "C",
                                        "UNSTRUCTUREDNAME",
                                        "UNSTRUCTUREDADDRESS",
                                        "DNQUALIFIER"};
  const tls::Name name = parse_peer_name(pattern).value_or(tls::Name());
  std::vector<int> breadth;
  for (const std::string_view wanted : order) {
    breadth.push_back(-static_cast<int>(std::ranges::count(name, wanted, &tls::Name::value_type::first)));
    for (const auto& [key, value] : name) {
      if (key != wanted) continue;
      breadth.push_back(value == "*" ? 3 : (value.starts_with('*') ? 1 : 0) + (value.ends_with('*') ? 1 : 0));
      breadth.push_back(-static_cast<int>(value.size()));
    }
  }
  return breadth;
}

std::string to_string(const tls::Name& name) {
  std::string text;
  for (const auto& [key, value] : name) {
    text += (text.empty() ? "" : ",") + key + "=";
    for (const char character : value) {
      if (std::string_view(",;\"\\").find(character) != std::string_view::npos) text += '\\';
      text += character;
    }
  }
  return text;
}

}  // namespace psgate::gateway
