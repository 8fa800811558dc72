// Whether a target holds what a source does.
#pragma once

#include "gateway/migration/feed.hpp"

namespace psgate::gateway::migration {

struct Tally {
  std::size_t count = 0, lasting = 0;     // The second leaves out those that expire.
  std::int64_t first_expiry = INT64_MAX;  // In seconds since 1970.
  std::uint64_t checksum = 0;             // It depends on the order too.

  void add(const Item& item);
};

// A source's queue and its copy, read side by side.
class SideBySide {
 public:
  // `target` is null if it has no such queue, or an empty one.
  SideBySide(Source& source, const std::string& queue, Source* target, const std::string& target_queue);

  // Reads on while the two agree. If that takes in all of the copy, the rest of the source is still to be copied.
  [[nodiscard]] Result<bool> reach_end_of_copy(const std::function<void(std::size_t)>& progress);
  // For after that. Reads both to their ends, and says how they differ; empty if they do not.
  [[nodiscard]] Result<std::string> difference();

  Tally agreed;
  std::size_t expiring = 0;  // Messages that one side had just lost to expiry, and the other was about to.
  Feed original;

 private:
  [[nodiscard]] bool pass_expiring(const Item* ours, const Item* theirs);

  std::int32_t source_grace_;
  Feed copy_;
};

// The queue at the target that stands for one at the source, which differs for a managed one. Empty if there is none.
class Counterparts {
 public:
  Counterparts(const Inventory& source, const Inventory& target);

  [[nodiscard]] std::string queue_for(const std::string& queue) const;
  // The name, or for a managed queue its subscription's.
  [[nodiscard]] std::string subject_of(const std::string& queue) const;

 private:
  std::map<std::string, std::string> owners_, target_queues_;
};

// A subscriber that is remote at the source may be local at the target, whose name is then left out.
[[nodiscard]] Status see_from(const std::string& q_mgr, Inventory& source);

using Index = std::map<std::string, const Definition*>;
[[nodiscard]] Index index_of(const Definitions& definitions);

// The keywords of a subscription or a registration in which its copy differs.
[[nodiscard]] std::vector<std::string_view> differing_keywords(const Definition& original, const Definition& copy);

// Reads both afresh, so that it also finds what has changed at the source since it was copied.
[[nodiscard]] Status compare(Source& source, Source& target, const Options& options, Report& report);

}  // namespace psgate::gateway::migration
