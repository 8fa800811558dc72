// The ids of the parameters in event messages, each under the end of MQ's name for it.
#pragma once

#include <cstdint>

namespace psgate::gateway::events::ids {

inline constexpr std::int32_t appl_type = 1, q_type = 20, base_type = 193;
inline constexpr std::int32_t time_since_reset = 35, high_q_depth = 36, msg_enq_count = 37, msg_deq_count = 38;
inline constexpr std::int32_t event_appl_type = 1010, event_origin = 1011, error_id = 1013, object_type = 1016;
inline constexpr std::int32_t reason_qualifier = 1020, command = 1021, open_options = 1022, sub_options = 1303;
inline constexpr std::int32_t aux_error_data_int_1 = 1070, aux_error_data_int_2 = 1071;
inline constexpr std::int32_t authorization_list = 1115, entity_type = 1118, auth_rec_type = 1412;
inline constexpr std::int32_t max_channels = 109, ssl_return_code = 1533, max_instances = 1618;
inline constexpr std::int32_t max_insts_per_client = 1619;

inline constexpr std::int32_t base_object_name = 2002, namelist_name = 2010, process_name = 2012, q_mgr_name = 2015;
inline constexpr std::int32_t q_name = 2016, xmit_q_name = 2024, topic_name = 2092, topic_string = 2094;
inline constexpr std::int32_t object_q_mgr_name = 3023, appl_name = 3024, user_identifier = 3025;
inline constexpr std::int32_t aux_error_data_str_1 = 3026, aux_error_data_str_2 = 3027, aux_error_data_str_3 = 3028;
inline constexpr std::int32_t event_user_id = 3045, event_q_mgr = 3047, event_appl_identity = 3049;
inline constexpr std::int32_t event_appl_name = 3050, event_appl_origin = 3051, auth_profile_name = 3067;
inline constexpr std::int32_t entity_name = 3068, command_mqsc = 3075, sub_name = 3152, csp_user_identifier = 3206;
inline constexpr std::int32_t channel_name = 3501, channel_xmit_q_name = 3505, connection_name = 3506;
inline constexpr std::int32_t ssl_peer_name = 3545, ssl_handshake_stage = 3546, client_user_id = 3567;

inline constexpr std::int32_t event_accounting_token = 7001, command_context = 8001, command_data = 8002;

}  // namespace psgate::gateway::events::ids
