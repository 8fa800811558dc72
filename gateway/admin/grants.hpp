// What authority records give, and what a change to one really does.
#pragma once

#include "broker/broker.hpp"

namespace psgate::gateway::admin {

// The kinds that have records, by their OBJTYPE.
inline constexpr std::pair<std::string_view, broker::Kind> guarded_kinds[] = {
    {"QUEUE", broker::Kind::queue},       {"TOPIC", broker::Kind::topic},     {"QMGR", broker::Kind::queue_manager},
    {"NAMELIST", broker::Kind::namelist}, {"PROCESS", broker::Kind::process}, {"CHANNEL", broker::Kind::channel}};
[[nodiscard]] std::string_view keyword_of(broker::Kind guarded);

// What ALL and its like stand for, and all that a record of this kind can hold.
[[nodiscard]] broker::Rights applicable_to(broker::Kind kind);

// Those that count for a user and an object. For a topic, those of the topic objects above it count too.
[[nodiscard]] std::vector<const broker::AuthorityDefinition*> records_in_effect(const broker::Broker& broker,
                                                                                const broker::Principal& who,
                                                                                broker::Kind kind,
                                                                                const std::string& name);

// One SET AUTHREC for one user or group. As in MQ, a new record hides that entity's more generic ones.
class Grant {
 public:
  struct Change {
    broker::Rights added, removed;
    bool inherits;  // A new record starts with the rights of the one that it hides.
  };

  // `record` says whose, and for what. Its rights are worked out here.
  Grant(const broker::Broker& broker, broker::AuthorityDefinition record, Change change);

  [[nodiscard]] const broker::AuthorityDefinition& record() const { return record_; }
  [[nodiscard]] bool is_needed() const { return !change_.inherits || record_.rights != held_; }
  // Whatever its caller may not expect. To be asked once the record has been saved.
  [[nodiscard]] std::vector<std::string> remarks() const;

 private:
  [[nodiscard]] std::vector<std::string> remarks_on_rights_left() const;

  const broker::Broker& broker_;
  broker::AuthorityDefinition record_;
  Change change_;
  broker::Rights held_ = 0;
  std::string hidden_profile_;  // Empty if the record hides no other that counted before.
};

}  // namespace psgate::gateway::admin
