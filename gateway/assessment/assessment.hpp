// Finds out what a move would break by making it: the definitions are loaded into a scratch gateway, and what that
// then holds is looked over.
#pragma once

#include <map>
#include <set>

#include "codec/dump/dump.hpp"
#include "gateway/admin/context.hpp"
#include "gateway/assessment/report.hpp"

namespace psgate::gateway::assessment {

// Whether the start of a file, as text, is that of an MQSC script.
[[nodiscard]] bool is_script(std::string_view start);
// False for a file that shows no sign of MQ, and so is more likely a mistake than a message.
[[nodiscard]] bool is_message(const codec::DumpedMessage& message);
// From the comments that dmpmqcfg and saveqmgr write; empty if there is none.
[[nodiscard]] std::string q_mgr_named_in(std::string_view script);

// What the scripts said that the gateway did not keep.
struct Outline {
  std::set<std::string, std::less<>> objects;  // All that they define, as Item names them.
  std::set<std::string> ports;                 // Of listeners.
  bool is_clustered = false;
};

class Assessment {
 public:
  // It changes the gateway, which must be a new one that serves nobody.
  explicit Assessment(admin::Context& scratch) : scratch_(scratch) {}

  // The file's name is empty for a script that was made from a live queue manager.
  void add_script(std::string_view script, const std::string& file);
  void add_live_state(const std::vector<std::string>& gaps, const std::set<std::string>& local_applications);
  // After the scripts.
  void add_message(codec::DumpedMessage message, const std::string& file, std::size_t number);

  [[nodiscard]] Report finish() &&;

 private:
  struct Repeats {
    std::size_t item = 0, count = 0;
  };

  admin::Context& scratch_;
  Report report_;
  Outline outline_;
  std::map<std::string, std::string> places_;                       // Where each object is defined.
  std::map<std::pair<std::string, std::string>, Repeats> repeats_;  // Of messages, by file and advice.
  bool is_live_ = false;
};

// estate.cpp: what shows only when all the definitions are there.
[[nodiscard]] std::vector<Item> look_over(const broker::Broker& broker, const Outline& outline);
// messages.cpp: the advice is one of a few fixed texts.
[[nodiscard]] std::optional<Finding> judge(const broker::Broker& broker, codec::DumpedMessage message);

}  // namespace psgate::gateway::assessment
