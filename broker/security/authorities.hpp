// Whether a principal may do something, by the catalog's users and authority records.
#pragma once

#include "broker/objects/definitions.hpp"
#include "broker/pubsub/pattern_index.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

struct Core;

inline constexpr std::string_view own_profile = "self";      // The queue manager's.
inline constexpr std::string_view class_profile = "@class";  // Holds crt for a whole kind.

// The name under which the catalog keeps a record.
[[nodiscard]] std::string key_of(const AuthorityDefinition& record);
[[nodiscard]] std::vector<std::string> names_of(Rights rights);

// A refusal has reason 2035, and names the user, the object and the missing authority.
class Authorities {
 public:
  explicit Authorities(const Core& core) : core_(core) {}

  [[nodiscard]] bool has_users() const;
  // For work done in a user's name with no proof of it, which is checked only if there are users.
  [[nodiscard]] Principal acting_as(std::string user) const {
    return {std::move(user), has_users() ? Trust::assigned : Trust::unchecked};
  }
  [[nodiscard]] bool is_administrator(const Principal& who) const;
  // The entity's record with the most specific profile that matches; null if none does.
  [[nodiscard]] const AuthorityDefinition* record_of(EntityType type, std::string_view entity, Kind kind,
                                                     std::string_view name) const;
  // Those of the user and of each of its groups.
  [[nodiscard]] std::vector<const AuthorityDefinition*> records_of(const Principal& who, Kind kind,
                                                                   std::string_view name) const;
  // All that they give between them.
  [[nodiscard]] Rights rights_of(const Principal& who, Kind kind, std::string_view name) const;

  [[nodiscard]] Status check(const Principal& who, Kind kind, std::string_view name, Rights needed) const;
  // Whoever made a dynamic queue may use and delete it.
  [[nodiscard]] Status check_queue(const Principal& who, const QueueDefinition& queue, Rights needed) const;
  // Granted by any topic object at or above all that the pattern can match.
  [[nodiscard]] Status check_pattern(const Principal& who, const Pattern& pattern, Rights needed) const;
  [[nodiscard]] Status check_topic(const Principal& who, std::string_view topic, Rights needed) const;
  // Whether it could put there itself. An address that leads nowhere passes, since nothing can be put there.
  [[nodiscard]] Status check_destination(const Principal& who, const Address& address) const;
  [[nodiscard]] Status check_administrator(const Principal& who, std::string_view deed) const;

  // Rises with each change, so that what was granted earlier can be checked again.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  void note_change() { ++version_; }

 private:
  [[nodiscard]] const std::vector<std::string>& groups_of(const Principal& who) const;

  const Core& core_;
  std::uint64_t version_ = 0;
};

}  // namespace psgate::broker
