#include "gateway/mqi/absent_attributes.hpp"

#include <algorithm>
#include <span>

namespace psgate::gateway {
namespace {

constexpr std::int32_t first_text_selector = 2001;
constexpr bool only_local = true;

struct Absent {
  std::int32_t selector;
  std::int32_t value_or_width;
  bool needs_local_queue = false;
};

constexpr Absent of_queue[] = {
    {134, 0, only_local},    // MQIA_ACCOUNTING_Q
    {276, -1},               // MQIA_CAP_EXPIRY
    {96, 0},                 // MQIA_CLWL_Q_PRIORITY
    {95, 0},                 // MQIA_CLWL_Q_RANK
    {98, -3, only_local},    // MQIA_CLWL_USEQ
    {57, 0, only_local},     // MQIA_INDEX_TYPE
    {274, -1, only_local},   // MQIA_MAX_Q_FILE_SIZE
    {272, 0, only_local},    // MQIA_MEDIA_IMAGE_RECOVER_Q
    {279, 0},                // MQIA_OTEL_PROPAGATION_CONTROL
    {278, 1},                // MQIA_OTEL_TRACE
    {275, 0, only_local},    // MQIA_STREAM_QUEUE_QOS
    {2039, 12, only_local},  // MQCA_CF_STRUC_NAME
    {2124, 48, only_local},  // MQCA_CLUS_CHL_NAME
    {2119, 128},             // MQCA_CUSTOM
    {2022, 8, only_local},   // MQCA_STORAGE_CLASS
    {2138, 48, only_local},  // MQCA_STREAM_QUEUE_NAME
};

constexpr Absent of_queue_manager[] = {
    {136, 0},            // MQIA_ACCOUNTING_CONN_OVERRIDE
    {135, 1800},         // MQIA_ACCOUNTING_INTERVAL
    {133, 0},            // MQIA_ACCOUNTING_MQI
    {134, 0},            // MQIA_ACCOUNTING_Q
    {100, 999'999'999},  // MQIA_ACTIVE_CHANNELS
    {239, 0},            // MQIA_ACTIVITY_CONN_OVERRIDE
    {138, 0},            // MQIA_ACTIVITY_RECORDING
    {240, 0},            // MQIA_ACTIVITY_TRACE
    {102, 0},            // MQIA_ADOPTNEWMCA_CHECK
    {104, 0},            // MQIA_ADOPTNEWMCA_INTERVAL
    {103, 0},            // MQIA_ADOPTNEWMCA_TYPE
    {273, 0},            // MQIA_ADVANCED_CAPABILITY
    {265, 0},            // MQIA_AMQP_CAPABILITY
    {74, 0},             // MQIA_BRIDGE_EVENT
    {252, 0},            // MQIA_CERT_VAL_POLICY
    {55, 0},             // MQIA_CHANNEL_AUTO_DEF
    {56, 0},             // MQIA_CHANNEL_AUTO_DEF_EVENT
    {101, 0},            // MQIA_CHINIT_ADAPTERS
    {119, 2},            // MQIA_CHINIT_CONTROL
    {105, 0},            // MQIA_CHINIT_DISPATCHERS
    {117, 0},            // MQIA_CHINIT_TRACE_AUTO_START
    {118, 0},            // MQIA_CHINIT_TRACE_TABLE_SIZE
    {58, 100},           // MQIA_CLUSTER_WORKLOAD_LENGTH
    {97, 999'999'999},   // MQIA_CLWL_MRU_CHANNELS
    {98, 0},             // MQIA_CLWL_USEQ
    {120, 0},            // MQIA_CMD_SERVER_CONTROL
    {250, 0},            // MQIA_DEF_CLUSTER_XMIT_Q_TYPE
    {106, 0},            // MQIA_DNS_WLM
    {39, 0},             // MQIA_EXPIRY_INTERVAL
    {221, 0},            // MQIA_GROUP_UR
    {65, 1},             // MQIA_IGQ_PUT_AUTHORITY
    {64, 0},             // MQIA_INTRA_GROUP_QUEUING
    {93, 0},             // MQIA_IP_ADDRESS_VERSION
    {107, 60},           // MQIA_LISTENER_TIMER
    {94, 0},             // MQIA_LOGGER_EVENT
    {108, 0},            // MQIA_LU62_CHANNELS
    {109, 999'999'999},  // MQIA_MAX_CHANNELS
    {192, -1},           // MQIA_MAX_PROPERTIES_LENGTH
    {124, 0},            // MQIA_MONITORING_AUTO_CLUSSDR
    {279, 1},            // MQIA_OTEL_PROPAGATION_CONTROL
    {278, 3},            // MQIA_OTEL_TRACE
    {140, 0},            // MQIA_OUTBOUND_PORT_MAX
    {110, 0},            // MQIA_OUTBOUND_PORT_MIN
    {251, 0},            // MQIA_PROT_POLICY_CAPABILITY
    {249, 1},            // MQIA_PUBSUB_CLUSTER
    {245, 0},            // MQIA_QMGR_CFCONLOS
    {111, 0},            // MQIA_RECEIVE_TIMEOUT
    {113, 0},            // MQIA_RECEIVE_TIMEOUT_MIN
    {112, 0},            // MQIA_RECEIVE_TIMEOUT_TYPE
    {254, 1},            // MQIA_REVERSE_DNS_LOOKUP
    {141, 1},            // MQIA_SECURITY_CASE
    {77, 0},             // MQIA_SHARED_Q_Q_MGR_NAME
    {92, 0},             // MQIA_SSL_FIPS_REQUIRED
    {76, 0},             // MQIA_SSL_RESET_COUNT
    {69, 0},             // MQIA_SSL_TASKS
    {130, 0},            // MQIA_STATISTICS_AUTO_CLUSSDR
    {114, 999'999'999},  // MQIA_TCP_CHANNELS
    {115, 1},            // MQIA_TCP_KEEP_ALIVE
    {116, 0},            // MQIA_TCP_STACK_TYPE
    {137, 0},            // MQIA_TRACE_ROUTE_RECORDING
    {243, 0},            // MQIA_XR_CAPABILITY
    {2121, 64},          // MQCA_CERT_LABEL
    {2026, 128},         // MQCA_CHANNEL_AUTO_DEF_EXIT
    {2076, 32},          // MQCA_CHINIT_SERVICE_PARM
    {2034, 32},          // MQCA_CLUSTER_WORKLOAD_DATA
    {2033, 128},         // MQCA_CLUSTER_WORKLOAD_EXIT
    {2125, 48},          // MQCA_CONN_AUTH
    {2004, 12},          // MQCA_CREATION_DATE
    {2005, 8},           // MQCA_CREATION_TIME
    {2119, 128},         // MQCA_CUSTOM
    {2071, 18},          // MQCA_DNS_GROUP
    {2041, 12},          // MQCA_IGQ_USER_ID
    {2054, 256},         // MQCA_INITIAL_KEY
    {2115, 64},          // MQCA_INSTALLATION_DESC
    {2116, 16},          // MQCA_INSTALLATION_NAME
    {2117, 256},         // MQCA_INSTALLATION_PATH
    {2074, 2},           // MQCA_LU62_ARM_SUFFIX
    {2072, 8},           // MQCA_LU_GROUP_NAME
    {2073, 8},           // MQCA_LU_NAME
    {2131, 64},          // MQCA_QSG_CERT_LABEL
    {2035, 48},          // MQCA_REPOSITORY_NAME
    {2036, 48},          // MQCA_REPOSITORY_NAMELIST
    {2050, 48},          // MQCA_SSL_CRL_NAMELIST
    {2051, 256},         // MQCA_SSL_CRYPTO_HARDWARE
    {2049, 256},         // MQCA_SSL_KEY_REPOSITORY
    {2075, 8},           // MQCA_TCP_NAME
};

constexpr Absent of_namelist[] = {
    {72, 0},  // MQIA_NAMELIST_TYPE
    {63, 0},  // MQIA_QSG_DISP
};

constexpr Absent of_process[] = {
    {63, 0},  // MQIA_QSG_DISP
};

std::span<const Absent> absent_from(broker::Kind kind) {
  switch (kind) {
    case broker::Kind::queue:
      return of_queue;
    case broker::Kind::queue_manager:
      return of_queue_manager;
    case broker::Kind::namelist:
      return of_namelist;
    case broker::Kind::process:
      return of_process;
    default:
      return {};
  }
}

}  // namespace

std::optional<Inquired> inquire_absent(const broker::Definition& definition, std::int32_t selector) {
  const auto table = absent_from(kind_of(definition));
  const auto found = std::ranges::find(table, selector, &Absent::selector);
  if (found == table.end()) return std::nullopt;
  const bool applies =
      !found->needs_local_queue || std::get<broker::QueueDefinition>(definition).type == broker::QueueType::local;
  if (selector < first_text_selector) return Inquired{std::int64_t{found->value_or_width}, 0, applies};
  return Inquired{std::string(), static_cast<std::size_t>(found->value_or_width), applies};
}

}  // namespace psgate::gateway
