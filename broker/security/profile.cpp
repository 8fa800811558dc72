#include "broker/security/profile.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "broker/objects/attributes.hpp"

namespace psgate::broker {
namespace {

std::vector<std::string> qualifiers_of(std::string_view name) {
  std::vector<std::string> qualifiers;
  return boost::split(qualifiers, name, [](char character) { return character == '.'; });
}

// Lower is more specific.
std::vector<int> ranks_of(std::string_view profile) {
  std::vector<int> ranks;
  for (std::size_t at = 0; at < profile.size(); ++at) {
    const std::string_view rest = profile.substr(at);
    const bool is_double = rest.starts_with("**") || rest.starts_with(".**");
    ranks.push_back(is_double ? 4 : rest[0] == '*' ? 3 : rest[0] == '?' ? 1 : 0);
  }
  ranks.push_back(2);  // So that A* beats A*.**, and A*.B beats both.
  return ranks;
}

}  // namespace

bool is_generic(std::string_view profile) { return profile.find_first_of("*?") != std::string_view::npos; }

bool is_valid_profile(std::string_view profile) {
  const auto qualifiers = qualifiers_of(profile);
  const auto doubles =
      std::ranges::count_if(qualifiers, [](const std::string& one) { return one.find("**") != one.npos; });
  std::string plain(profile);
  std::ranges::replace_if(plain, boost::is_any_of("*?"), 'A');
  return is_valid_name(plain) && doubles <= 1 && doubles == std::ranges::count(qualifiers, "**");
}

bool profile_matches(std::string_view profile, std::string_view name) {
  auto wanted = qualifiers_of(profile);
  const auto actual = qualifiers_of(name);
  if (const auto any = std::ranges::find(wanted, "**"); any != wanted.end() && actual.size() + 1 >= wanted.size()) {
    const std::size_t spanned = actual.size() + 1 - wanted.size();
    wanted.insert(wanted.erase(any), spanned, "*");
  }
  return std::ranges::equal(wanted, actual, [](const std::string& pattern, const std::string& qualifier) {
    return ::fnmatch(pattern.c_str(), qualifier.c_str(), 0) == 0;
  });
}

bool is_more_specific(std::string_view profile, std::string_view other) { return ranks_of(profile) < ranks_of(other); }

}  // namespace psgate::broker
