// Every command. Each has the change recorded when it returns, but not yet synced.
#pragma once

#include "codec/pcf.hpp"
#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// The first term is the verb, and the second the object. `as_sent` is the PCF command that they were made from, if any.
[[nodiscard]] Result<Reply> run(Context& gateway, const Caller& caller, std::vector<Term> terms,
                                const codec::Pcf* as_sent = nullptr);
// One MQSC statement.
[[nodiscard]] Result<Reply> run_text(Context& gateway, const Caller& caller, std::string_view text);

// objects.cpp
Result<Reply> define_object(Request& request);
Result<Reply> alter_object(Request& request);
Result<Reply> delete_object(Request& request);
Result<Reply> clear_queue(Request& request);
// audit.cpp
Result<Reply> refresh_q_mgr(Request& request);
// display_objects.cpp
Result<Reply> display_objects(Request& request);
// pubsub_status.cpp
Result<Reply> display_topic_status(Request& request);
Result<Reply> display_subscription_status(Request& request);
Result<Reply> clear_topic_string(Request& request);
// publishers.cpp
Result<Reply> display_publishers(Request& request);
Result<Reply> clear_publishers(Request& request);
// network_status.cpp
Result<Reply> display_pubsub(Request& request);
Result<Reply> display_cluster_topics(Request& request);
Result<Reply> display_cluster_members(Request& request);
Result<Reply> reset_cluster(Request& request);
// connection_status.cpp
Result<Reply> display_connections(Request& request);
Result<Reply> stop_connection(Request& request);
// queue_status.cpp
Result<Reply> display_queue_status(Request& request);
Result<Reply> reset_queue_statistics(Request& request);
// channel_status.cpp
Result<Reply> display_channel_status(Request& request);
// q_mgr_status.cpp
Result<Reply> display_q_mgr_status(Request& request);
Result<Reply> display_listener_status(Request& request);
Result<Reply> reset_q_mgr(Request& request);
// channel_control.cpp
Result<Reply> start_channel(Request& request);
Result<Reply> stop_channel(Request& request);
Result<Reply> ping_channel(Request& request);
Result<Reply> reset_channel(Request& request);
Result<Reply> resolve_channel(Request& request);
Result<Reply> display_channel_recording(Request& request);
// For DISPLAY CHSTATUS: a row for each stopped server-connection channel of that name that has no instance left.
void add_stopped_channels(const Request& request, const std::string& name, const std::vector<const Column*>& columns,
                          Reply& listing);
// channel_rules.cpp
Result<Reply> set_channel_rule(Request& request);
Result<Reply> display_channel_rules(Request& request);
// The SET CHLAUTH that makes a rule.
[[nodiscard]] std::string as_mqsc(const broker::ChannelRuleDefinition& rule);
// A warning if a rule would refuse the caller's next connection, and otherwise nothing.
[[nodiscard]] std::string rule_against_caller(const Request& request);
// group_status.cpp
Result<Reply> display_group(Request& request);
// link_status.cpp
Result<Reply> display_link_status(Request& request);
Result<Reply> resolve_link(Request& request);
// mediations.cpp
Result<Reply> display_mediation_status(Request& request);
Result<Reply> resolve_mediation(Request& request);
// transactions.cpp
Result<Reply> display_transactions(Request& request);
Result<Reply> resolve_transaction(Request& request);
// authority_records.cpp
Result<Reply> set_authority(Request& request);
Result<Reply> delete_authority(Request& request);
Result<Reply> display_authority(Request& request);
Result<Reply> display_entity_authority(Request& request);
// The SET AUTHREC that makes a record.
[[nodiscard]] std::string as_mqsc(const broker::AuthorityDefinition& record);
// These two are psgate's own, and each has its file.
Result<Reply> dump_configuration(Request& request);
Result<Reply> explain_topic(Request& request);

}  // namespace psgate::gateway::admin
