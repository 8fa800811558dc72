// Constants of MQ's that tests need and psgate's headers do not give as plain numbers, under MQ's names in lower case.
// ConstantsTest.java checks each against IBM's.
#pragma once

#include <cstdint>

namespace psgate {

// PCF commands.
inline constexpr std::int32_t mqcmd_none = 0;
inline constexpr std::int32_t mqcmd_change_q_mgr = 1;
inline constexpr std::int32_t mqcmd_inquire_q_mgr = 2;
inline constexpr std::int32_t mqcmd_create_process = 5;
inline constexpr std::int32_t mqcmd_change_q = 8;
inline constexpr std::int32_t mqcmd_clear_q = 9;
inline constexpr std::int32_t mqcmd_delete_q = 12;
inline constexpr std::int32_t mqcmd_inquire_q = 13;
inline constexpr std::int32_t mqcmd_change_channel = 21;
inline constexpr std::int32_t mqcmd_inquire_channel = 25;
inline constexpr std::int32_t mqcmd_change_namelist = 32;
inline constexpr std::int32_t mqcmd_escape = 38;
inline constexpr std::int32_t mqcmd_ping_q_mgr = 40;
inline constexpr std::int32_t mqcmd_inquire_q_status = 41;
inline constexpr std::int32_t mqcmd_inquire_channel_status = 42;
inline constexpr std::int32_t mqcmd_q_mgr_event = 44;
inline constexpr std::int32_t mqcmd_delete_publication = 60;
inline constexpr std::int32_t mqcmd_deregister_publisher = 61;
inline constexpr std::int32_t mqcmd_deregister_subscriber = 62;
inline constexpr std::int32_t mqcmd_publish = 63;
inline constexpr std::int32_t mqcmd_register_publisher = 64;
inline constexpr std::int32_t mqcmd_register_subscriber = 65;
inline constexpr std::int32_t mqcmd_request_update = 66;
inline constexpr std::int32_t mqcmd_refresh_security = 78;
inline constexpr std::int32_t mqcmd_inquire_connection = 85;
inline constexpr std::int32_t mqcmd_inquire_auth_recs = 87;
inline constexpr std::int32_t mqcmd_command_event = 99;
inline constexpr std::int32_t mqcmd_inquire_q_mgr_status = 161;
inline constexpr std::int32_t mqcmd_delete_topic = 173;
inline constexpr std::int32_t mqcmd_inquire_subscription = 176;
inline constexpr std::int32_t mqcmd_delete_subscription = 179;
inline constexpr std::int32_t mqcmd_inquire_sub_status = 182;
inline constexpr std::int32_t mqcmd_inquire_topic_status = 183;
inline constexpr std::int32_t mqcmd_clear_topic_string = 184;
inline constexpr std::int32_t mqcmd_inquire_pubsub_status = 185;

// Attributes, which are PCF parameters too.
inline constexpr std::int32_t mqca_namelist_name = 2010;
inline constexpr std::int32_t mqca_process_name = 2012;
inline constexpr std::int32_t mqca_q_desc = 2013;
inline constexpr std::int32_t mqca_q_mgr_name = 2015;
inline constexpr std::int32_t mqca_q_name = 2016;
inline constexpr std::int32_t mqca_names = 2020;
inline constexpr std::int32_t mqca_user_data = 2021;
inline constexpr std::int32_t mqca_storage_class = 2022;
inline constexpr std::int32_t mqca_trigger_data = 2023;
inline constexpr std::int32_t mqca_topic_name = 2092;
inline constexpr std::int32_t mqca_topic_string = 2094;
inline constexpr std::int32_t mqia_current_q_depth = 3;
inline constexpr std::int32_t mqia_inhibit_get = 9;
inline constexpr std::int32_t mqia_inhibit_put = 10;
inline constexpr std::int32_t mqia_max_q_depth = 15;
inline constexpr std::int32_t mqia_open_input_count = 17;
inline constexpr std::int32_t mqia_name_count = 19;
inline constexpr std::int32_t mqia_q_type = 20;
inline constexpr std::int32_t mqia_trigger_type = 28;
inline constexpr std::int32_t mqia_command_level = 31;
inline constexpr std::int32_t mqia_q_depth_high_limit = 40;
inline constexpr std::int32_t mqia_q_depth_high_event = 43;
inline constexpr std::int32_t mqia_authority_event = 47;
inline constexpr std::int32_t mqia_clwl_q_rank = 95;

// Other PCF parameters.
inline constexpr std::int32_t mqbacf_event_accounting_token = 7001;
inline constexpr std::int32_t mqbacf_connection_id = 7006;
inline constexpr std::int32_t mqbacf_message_data = 7020;
inline constexpr std::int32_t mqcacf_escape_text = 3014;
inline constexpr std::int32_t mqcacf_user_identifier = 3025;
inline constexpr std::int32_t mqcacf_stream_name = 3030;
inline constexpr std::int32_t mqcacf_topic = 3031;
inline constexpr std::int32_t mqcacf_correl_id = 3033;
inline constexpr std::int32_t mqcacf_publish_timestamp = 3034;
inline constexpr std::int32_t mqcacf_string_data = 3035;
inline constexpr std::int32_t mqcacf_subscription_name = 3052;
inline constexpr std::int32_t mqcacf_subscription_identity = 3054;
inline constexpr std::int32_t mqcacf_subscription_user_data = 3056;
inline constexpr std::int32_t mqcacf_sub_name = 3152;
inline constexpr std::int32_t mqcach_channel_name = 3501;
inline constexpr std::int32_t mqcach_format_name = 3533;
inline constexpr std::int32_t mqgacf_command_context = 8001;
inline constexpr std::int32_t mqiacf_q_attrs = 1002;
inline constexpr std::int32_t mqiacf_parameter_id = 1012;
inline constexpr std::int32_t mqiacf_error_id = 1013;
inline constexpr std::int32_t mqiacf_escape_type = 1017;
inline constexpr std::int32_t mqiacf_sequence_number = 1079;
inline constexpr std::int32_t mqiacf_integer_data = 1080;
inline constexpr std::int32_t mqiacf_registration_options = 1081;
inline constexpr std::int32_t mqiacf_publication_options = 1082;
inline constexpr std::int32_t mqiacf_delete_options = 1092;
inline constexpr std::int32_t mqiamo64_get_bytes = 747;
inline constexpr std::int32_t mqiamo64_put_bytes = 748;

// PCF structures.
inline constexpr std::int32_t mqcft_command = 1;
inline constexpr std::int32_t mqcft_response = 2;
inline constexpr std::int32_t mqcft_integer = 3;
inline constexpr std::int32_t mqcft_string = 4;
inline constexpr std::int32_t mqcft_integer_list = 5;
inline constexpr std::int32_t mqcft_string_list = 6;
inline constexpr std::int32_t mqcft_event = 7;
inline constexpr std::int32_t mqcft_byte_string = 9;
inline constexpr std::int32_t mqcft_integer_filter = 13;
inline constexpr std::int32_t mqcft_string_filter = 14;
inline constexpr std::int32_t mqcft_byte_string_filter = 15;
inline constexpr std::int32_t mqcft_group = 20;
inline constexpr std::int32_t mqcft_integer64 = 23;
inline constexpr std::int32_t mqcft_integer64_list = 25;

// PCF filters' operators.
inline constexpr std::int32_t mqcfop_equal = 2;
inline constexpr std::int32_t mqcfop_greater = 4;
inline constexpr std::int32_t mqcfop_like = 18;

// Values of the MQMD.
inline constexpr std::int32_t mqat_windows_nt = 11;
inline constexpr std::int32_t mqat_java = 28;
inline constexpr std::int32_t mqfb_expiration = 258;
inline constexpr std::int32_t mqfb_coa = 259;
inline constexpr std::int32_t mqfb_cod = 260;
inline constexpr std::int32_t mqfb_appl_cannot_be_started = 265;
inline constexpr std::int32_t mqper_not_persistent = 0;
inline constexpr std::int32_t mqper_persistent = 1;
inline constexpr std::int32_t mqro_coa_with_data = 0x300;
inline constexpr std::int32_t mqro_coa_with_full_data = 0x700;
inline constexpr std::int32_t mqro_cod_with_data = 0x1800;
inline constexpr std::int32_t mqro_expiration_with_full_data = 0xE00000;
inline constexpr std::int32_t mqro_exception_with_full_data = 0x7000000;

// Others.
inline constexpr std::int32_t mqcompress_none = 0;
inline constexpr std::int32_t mqcompress_zlibfast = 2;
inline constexpr std::int32_t mqcompress_system = 8;
inline constexpr std::int32_t mqet_mqsc = 1;
inline constexpr std::int32_t mqgmo_set_signal = 0x8;
inline constexpr std::int32_t mqot_channel = 6;
inline constexpr std::int32_t mqqt_alias = 3;
inline constexpr std::int32_t mqrc_command_mqsc = 2412;

}  // namespace psgate
