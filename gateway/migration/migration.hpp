// Copies all that a queue manager holds to another or to a folder, and compares the two. docs/migrate.md has the rules.
#pragma once

#include <filesystem>

#include "codec/result.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::gateway::migration {

// A connection, which should be at Level::v7, or a folder.
using End = std::variant<client::Connection*, std::filesystem::path>;

struct Options {
  bool dry_run = false, ignore_security = false, allow_breaks = false, no_definitions = false;
  // If set, what the target has and the source has not is saved in this folder, and then removed.
  std::filesystem::path replace;
  std::vector<std::string> skipped;  // Queues; a name may end in *.
  // For the headers that registered subscribers get, since no source says how a RegSub was written.
  std::optional<std::int32_t> header_encoding, header_ccsid;
};

// Called on the caller's thread.
class Observer {
 public:
  virtual ~Observer() = default;
  // What was done, or found equal.
  virtual void result(std::string_view subject, std::string_view text) = 0;
  virtual void note(std::string_view subject, std::string_view text) = 0;
  // Something that was not copied, or that differs. The rest goes on.
  virtual void fault(std::string_view subject, std::string_view text) = 0;
  // `total` is 0 if it is not known.
  virtual void progress(std::string_view activity, std::size_t done, std::size_t total) = 0;
};

// Gives the number of faults. It fails only if it cannot go on, and may then be run again.
[[nodiscard]] Result<std::size_t> migrate(const End& from, const End& to, const Options& options, Observer& observer);

}  // namespace psgate::gateway::migration
