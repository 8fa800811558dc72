// The comment after each number is IBM's name for it, which a test checks.
#include "gateway/survey/inquiries.hpp"

#include "broker/security/rights.hpp"

namespace psgate::gateway::survey {
namespace {

using namespace broker::syntax;
using broker::Column;
using broker::Kind;
using codec::PcfParameter;
using Columns = std::vector<Column>;

PcfParameter all_named(std::int32_t selector) { return PcfParameter::of(selector, "*", codec::ccsids::undefined); }

// clang-format off
Columns queue_manager_columns() {
  return {
      {"CONNAUTH", 2125, name()},                                            // MQCA_CONN_AUTH
      {"REPOS",    2035, name()},                                            // MQCA_REPOSITORY_NAME
      {"REPOSNL",  2036, name()},                                            // MQCA_REPOSITORY_NAMELIST
      {"CHAD",     55,   choice({{"DISABLED", 0}, {"ENABLED", 1}})},         // MQIA_CHANNEL_AUTO_DEF
      {"CHADEXIT", 2026, text(128)},                                         // MQCA_CHANNEL_AUTO_DEF_EXIT
      {"CLWLEXIT", 2033, text(128)},                                         // MQCA_CLUSTER_WORKLOAD_EXIT
      {"MAXPROPL", 192,  number(0, 0, {{"NOLIMIT", -1}})},                   // MQIA_MAX_PROPERTIES_LENGTH
      {"SSLCRLNL", 2050, name()},                                            // MQCA_SSL_CRL_NAMELIST
      {"SSLCRYP",  2051, text(256)},                                         // MQCA_SSL_CRYPTO_HARDWARE
      {"SSLFIPS",  92,   no_yes()},                                          // MQIA_SSL_FIPS_REQUIRED
      {"SSLRKEYC", 76,   number()},                                          // MQIA_SSL_RESET_COUNT
      {"ACCTMQI",  133,  choice({{"OFF", 0}, {"ON", 1}})},                   // MQIA_ACCOUNTING_MQI
      {"ACCTQ",    134,  choice({{"NONE", -1}, {"OFF", 0}, {"ON", 1}})},     // MQIA_ACCOUNTING_Q
      {"ACTVTRC",  240,  choice({{"OFF", 0}, {"ON", 1}})},                   // MQIA_ACTIVITY_TRACE
  };
}

Columns queue_columns() {
  return {
      {"DEFTYPE",  7,    choice({{"PREDEFINED", 1}, {"PERMDYN", 2}, {"TEMPDYN", 3}, {"SHAREDYN", 4}})},  // MQIA_DEFINITION_TYPE
      {"CLUSTER",  2029, name()},                                            // MQCA_CLUSTER_NAME
      {"CLUSNL",   2030, name()},                                            // MQCA_CLUSTER_NAMELIST
      {"STREAMQ",  2138, name()},                                            // MQCA_STREAM_QUEUE_NAME
      {"CAPEXPRY", 276,  number(0, 0, {{"NOLIMIT", -1}})},                   // MQIA_CAP_EXPIRY
      {"MAXFSIZE", 274,  number(0, 0, {{"DEFAULT", -1}})},                   // MQIA_MAX_Q_FILE_SIZE
  };
}

Columns topic_columns() {
  return {
      {"CAPEXPRY", 276,  number(0, 0, {{"NOLIMIT", -1}, {"ASPARENT", -2}})},  // MQIA_CAP_EXPIRY
      {"MCAST",    176,  choice({{"ASPARENT", 0}, {"ENABLED", 1}, {"DISABLED", 2}, {"ONLY", 3}})},  // MQIA_MULTICAST
  };
}

Column transport_column() {
  return {"TRPTYPE", 1501, choice({{"LU62", 1}, {"TCP", 2}, {"NETBIOS", 3}, {"SPX", 4}, {"DECNET", 5}, {"UDP", 6}})};  // MQIACH_XMIT_PROTOCOL_TYPE
}

Columns channel_columns() {
  return {
      {"CHLTYPE",  1511, choice({{"SDR", 1}, {"SVR", 2}, {"RCVR", 3}, {"RQSTR", 4}, {"CLNTCONN", 6}, {"SVRCONN", 7}, {"CLUSRCVR", 8}, {"CLUSSDR", 9}, {"MQTT", 10}, {"AMQP", 11}})},  // MQIACH_CHANNEL_TYPE
      transport_column(),
      {"COMPMSG",  1576, choices({{"NONE", 0}, {"RLE", 1}, {"ZLIBFAST", 2}, {"ZLIBHIGH", 4}, {"LZ4FAST", 16}, {"LZ4HIGH", 32}, {"ANY", 0x0FFF'FFFF}})},  // MQIACH_MSG_COMPRESSION
      {"CLUSTER",  2029, name()},                                            // MQCA_CLUSTER_NAME
      {"CERTLABL", 2121, text(64)},                                          // MQCA_CERT_LABEL
      {"SCYEXIT",  3508, text(128)},                                         // MQCACH_SEC_EXIT_NAME
      {"MSGEXIT",  3509, texts(128)},                                        // MQCACH_MSG_EXIT_NAME
      {"SENDEXIT", 3510, texts(128)},                                        // MQCACH_SEND_EXIT_NAME
      {"RCVEXIT",  3511, texts(128)},                                        // MQCACH_RCV_EXIT_NAME
      {"MREXIT",   3534, text(128)},                                         // MQCACH_MR_EXIT_NAME
  };
}

broker::Syntax rights_syntax() {
  broker::Syntax syntax = choices({{"NONE", 0}, {"ALL", -1}, {"ALLADM", -2}, {"ALLMQI", -3}});
  std::int64_t number = 0;
  for (const std::string_view right : broker::rights::names) syntax.words.push_back({right, ++number});
  return syntax;
}

Columns authority_columns() {
  return {
      {"PROFILE",  3067, text(48)},                                          // MQCACF_AUTH_PROFILE_NAME
      {"OBJTYPE",  1016, choice({{"QUEUE", 1}, {"NAMELIST", 2}, {"PROCESS", 3}, {"QMGR", 5}, {"CHANNEL", 6}, {"AUTHINFO", 7}, {"TOPIC", 8}, {"LISTENER", 11}, {"SERVICE", 12}, {"CLNTCONN", 1014}, {"RQMNAME", 1018}, {"COMMINFO", 1020}})},  // MQIACF_OBJECT_TYPE
      {"ENTITY",   3068, text(1024)},                                        // MQCACF_ENTITY_NAME
      {"ENTTYPE",  1118, choice({{"PRINCIPAL", 1}, {"GROUP", 2}})},          // MQIACF_ENTITY_TYPE
      {"AUTHADD",  1115, rights_syntax()},                                   // MQIACF_AUTHORIZATION_LIST
  };
}

Columns rule_columns() {
  return {
      {"CHLAUTH",  3501, text(20)},                                          // MQCACH_CHANNEL_NAME
      {"TYPE",     1352, choice({{"BLOCKUSER", 1}, {"BLOCKADDR", 2}, {"SSLPEERMAP", 3}, {"ADDRESSMAP", 4}, {"USERMAP", 5}, {"QMGRMAP", 6}})},  // MQIACF_CHLAUTH_TYPE
      {"DESCR",    2118, text(64)},                                          // MQCA_CHLAUTH_DESC
      {"ADDRESS",  3506, text(264)},                                         // MQCACH_CONNECTION_NAME
      {"ADDRLIST", 3566, texts(264)},                                        // MQCACH_CONNECTION_NAME_LIST
      {"CLNTUSER", 3567, text(1024)},                                        // MQCACH_CLIENT_USER_ID
      {"USERLIST", 3568, texts(64)},                                         // MQCACH_MCA_USER_ID_LIST
      {"QMNAME",   2017, text(48)},                                          // MQCA_REMOTE_Q_MGR_NAME
      {"SSLPEER",  3545, text(1024)},                                        // MQCACH_SSL_PEER_NAME
      {"SSLCERTI", 2130, text(1024)},                                        // MQCA_SSL_CERT_ISSUER_NAME
      {"MCAUSER",  3527, text(64)},                                          // MQCACH_MCA_USER_ID
      {"USERSRC",  1638, choice({{"MAP", 0}, {"NOACCESS", 1}, {"CHANNEL", 2}})},  // MQIACH_USER_SOURCE
      {"WARN",     1639, no_yes()},                                          // MQIACH_WARNING
      {"CHCKCLNT", 258,  choice({{"REQDADM", 2}, {"REQUIRED", 3}, {"ASQMGR", 4}})},  // MQIA_CHECK_CLIENT_BINDING
  };
}

Columns authentication_columns() {
  return {
      {"AUTHINFO", 2045, name()},                                            // MQCA_AUTH_INFO_NAME
      {"AUTHTYPE", 66,   choice({{"CRLLDAP", 1}, {"OCSP", 2}, {"IDPWOS", 3}, {"IDPWLDAP", 4}})},  // MQIA_AUTH_INFO_TYPE
      {"CHCKCLNT", 258,  choice({{"OPTIONAL", 0}, {"NONE", 1}, {"REQDADM", 2}, {"REQUIRED", 3}})},  // MQIA_CHECK_CLIENT_BINDING
  };
}

broker::Syntax control_syntax() { return choice({{"QMGR", 0}, {"STARTONLY", 1}, {"MANUAL", 2}}); }

Columns listener_columns() {
  return {
      {"LISTENER", 3554, name()},                                            // MQCACH_LISTENER_NAME
      transport_column(),
      {"IPADDR",   3552, text(264)},                                         // MQCACH_IP_ADDRESS
      {"PORT",     1522, number()},                                          // MQIACH_PORT
      {"CONTROL",  1601, control_syntax()},                                  // MQIACH_LISTENER_CONTROL
  };
}

Columns service_columns() {
  return {
      {"SERVICE",  2077, name()},                                            // MQCA_SERVICE_NAME
      {"CONTROL",  139,  control_syntax()},                                  // MQIA_SERVICE_CONTROL
      {"STARTCMD", 2079, text(255)},                                         // MQCA_SERVICE_START_COMMAND
      {"STARTARG", 2080, text(255)},                                         // MQCA_SERVICE_START_ARGS
  };
}

std::vector<Inquiry> all_inquiries() {
  const std::vector every_record{
      PcfParameter::of(1228, 0x61),  // MQIACF_AUTH_OPTIONS: explicit entities, all that match, and * as a wildcard.
      all_named(3067),               // MQCACF_AUTH_PROFILE_NAME
      PcfParameter::of(1016, 1001),  // MQIACF_OBJECT_TYPE: all.
  };
  const std::vector durable{
      all_named(3152),               // MQCACF_SUB_NAME
      PcfParameter::of(1274, 1),     // MQIACF_DURABLE_SUBSCRIPTION
  };
  return {
      {"QMGR",     "the queue manager",            2,   {},                Kind::queue_manager, queue_manager_columns()},  // MQCMD_INQUIRE_Q_MGR
      {"QUEUE",    "queues",                       13,  {all_named(2016)}, Kind::queue,         queue_columns()},          // MQCMD_INQUIRE_Q
      {"NAMELIST", "namelists",                    36,  {all_named(2010)}, Kind::namelist,      {}},                       // MQCMD_INQUIRE_NAMELIST
      {"PROCESS",  "processes",                    7,   {all_named(2012)}, Kind::process,       {}},                       // MQCMD_INQUIRE_PROCESS
      {"CHANNEL",  "channels",                     25,  {all_named(3501)}, Kind::channel,       channel_columns()},        // MQCMD_INQUIRE_CHANNEL
      {"AUTHINFO", "authentication information",   83,  {all_named(2045)}, {},                  authentication_columns()}, // MQCMD_INQUIRE_AUTH_INFO
      {"LISTENER", "listeners",                    97,  {all_named(3554)}, {},                  listener_columns()},       // MQCMD_INQUIRE_LISTENER
      {"SERVICE",  "services",                     153, {all_named(2077)}, {},                  service_columns()},        // MQCMD_INQUIRE_SERVICE
      {"TOPIC",    "topics",                       174, {all_named(2092)}, Kind::topic,         topic_columns()},          // MQCMD_INQUIRE_TOPIC
      {"SUB",      "subscriptions",                176, durable,           Kind::subscription,  {}},                       // MQCMD_INQUIRE_SUBSCRIPTION
      {"AUTHREC",  "authority records",            87,  every_record,      {},                  authority_columns()},      // MQCMD_INQUIRE_AUTH_RECS
      {"CHLAUTH",  "channel authentication rules", 204, {all_named(3501)}, {},                  rule_columns()},           // MQCMD_INQUIRE_CHLAUTH_RECS
  };
}
// clang-format on

}  // namespace

std::span<const Inquiry> inquiries() {
  static const std::vector<Inquiry> all = all_inquiries();
  return all;
}

}  // namespace psgate::gateway::survey
