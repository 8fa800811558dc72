#include "codec/inspect/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codec/md.hpp"
#include "codec/pubsub/parameters.hpp"

namespace psgate::codec::inspect {
namespace {

constexpr std::pair<std::int64_t, std::string_view> constants[] = {
#include "codec/inspect/constant_names.inc"
};

// The parameters whose values are constants of one family.
constexpr std::pair<std::string_view, std::string_view> value_families[] = {
    {"MQIA_APPL_TYPE", "MQAT_"},
    {"MQIA_DEF_PERSISTENCE", "MQPER_"},
    {"MQIA_DEFINITION_TYPE", "MQQDT_"},
    {"MQIA_PLATFORM", "MQPL_"},
    {"MQIA_Q_TYPE", "MQQT_"},
    {"MQIA_TRIGGER_TYPE", "MQTT_"},
    {"MQIACF_COMMAND", "MQCMD_"},
    {"MQIACF_COMP_CODE", "MQCC_"},
    {"MQIACF_EVENT_APPL_TYPE", "MQAT_"},
    {"MQIACF_EVENT_ORIGIN", "MQEVO_"},
    {"MQIACF_MSG_TYPE", "MQMT_"},
    {"MQIACF_OBJECT_TYPE", "MQOT_"},
    {"MQIACF_OPERATION_ID", "MQXF_"},
    {"MQIACF_PERSISTENCE", "MQPER_"},
    {"MQIACF_PUBSUB_PROPERTIES", "MQPSPROP_"},
    {"MQIACF_REASON_QUALIFIER", "MQRQ_"},
    {"MQIACH_CHANNEL_STATUS", "MQCHS_"},
    {"MQIACH_CHANNEL_TYPE", "MQCHT_"},
};

constexpr std::pair<std::string_view, std::string_view> field_families[] = {
    {"ApplType", "MQAT_"},     {"CodedCharSetId", "MQCCSI_"}, {"Command", "MQCMD_"},
    {"CompCode", "MQCC_"},     {"Control", "MQCFC_"},         {"MsgType", "MQMT_"},
    {"Persistence", "MQPER_"}, {"PutApplType", "MQAT_"},      {"Type", "MQCFT_"},
};

std::string_view family_of(const auto& table, std::string_view key) {
  const auto* found = std::ranges::find(table, key, &std::pair<std::string_view, std::string_view>::first);
  return found == std::end(table) ? "" : found->second;
}

std::string flag_names(std::string_view family, std::int64_t value) {
  std::vector<std::string> names;
  for (std::int64_t bit = 1; bit <= 0x80000000; bit <<= 1) {
    if ((value & bit) == 0) continue;
    const std::string_view name = constant_name(family, bit);
    names.push_back(name.empty() ? fmt::format("{:#x}", bit) : std::string(name));
  }
  return fmt::to_string(fmt::join(names, " + "));
}

std::string report_names(std::int64_t value) {
  using namespace report_options;
  // The longer masks come first, since they include the shorter.
  constexpr std::pair<std::int64_t, std::string_view> options[] = {{7 * exception, "EXCEPTION_WITH_FULL_DATA"},
                                                                   {3 * exception, "EXCEPTION_WITH_DATA"},
                                                                   {exception, "EXCEPTION"},
                                                                   {7 * expiration, "EXPIRATION_WITH_FULL_DATA"},
                                                                   {3 * expiration, "EXPIRATION_WITH_DATA"},
                                                                   {expiration, "EXPIRATION"},
                                                                   {7 * coa, "COA_WITH_FULL_DATA"},
                                                                   {3 * coa, "COA_WITH_DATA"},
                                                                   {coa, "COA"},
                                                                   {7 * cod, "COD_WITH_FULL_DATA"},
                                                                   {3 * cod, "COD_WITH_DATA"},
                                                                   {cod, "COD"},
                                                                   {pan, "PAN"},
                                                                   {nan, "NAN"},
                                                                   {0x4, "ACTIVITY"},
                                                                   {pass_msg_id, "PASS_MSG_ID"},
                                                                   {pass_correl_id, "PASS_CORREL_ID"},
                                                                   {pass_discard_and_expiry, "PASS_DISCARD_AND_EXPIRY"},
                                                                   {discard_msg, "DISCARD_MSG"}};
  std::vector<std::string> names;
  for (const auto& [mask, name] : options) {
    if ((value & mask) != mask) continue;
    names.push_back(fmt::format("MQRO_{}", name));
    value &= ~mask;
  }
  if (value != 0) names.push_back(fmt::format("{:#x}", static_cast<std::uint32_t>(value)));
  return names.empty() ? "MQRO_NONE" : fmt::to_string(fmt::join(names, " + "));
}

std::string encoding_name(std::int64_t value) {
  constexpr std::string_view floats[] = {"", ", IEEE floats", ", reversed IEEE floats", ", S/390 floats",
                                         ", TNS floats"};
  const Coding coding{static_cast<std::int32_t>(value)};
  const auto kind = static_cast<std::size_t>(value >> 8 & 0xF);
  return fmt::format("{}{}",
                     !coding.has_byte_order() ? "no byte order"
                     : coding.little_endian() ? "little-endian"
                                              : "big-endian",
                     kind < std::size(floats) ? floats[kind] : "");
}

std::string reason_or_feedback(std::int64_t value, std::string_view field) {
  const std::string_view feedback = constant_name("MQFB_", value);
  const bool is_reason = feedback.empty() || (value == 0 && field != "Feedback");
  return std::string(is_reason ? name_of(static_cast<Reason>(value)) : feedback);
}

}  // namespace

std::string_view constant_name(std::string_view family, std::int64_t value) {
  static const std::multimap<std::int64_t, std::string_view> by_value(std::begin(constants), std::end(constants));
  for (auto [next, end] = by_value.equal_range(value); next != end && !family.empty(); ++next) {
    if (next->second.starts_with(family)) return next->second;
  }
  return {};
}

std::string_view parameter_name(std::int64_t id) {
  for (const std::string_view family : {"MQIA", "MQCA", "MQBACF_", "MQGACF_"}) {
    if (const std::string_view name = constant_name(family, id); !name.empty()) return name;
  }
  return {};
}

std::string meaning_of_field(std::string_view structure, std::string_view field, std::int64_t value) {
  if (field == "Encoding") return encoding_name(value);
  if (field == "Report") return report_names(value);
  if (field == "MsgFlags") return flag_names("MQMF_", value);
  if (field == "Reason" || field == "Feedback") return reason_or_feedback(value, field);
  if (field == "Expiry")
    return value == unlimited ? "MQEI_UNLIMITED" : fmt::format("{:.1f} s", static_cast<double>(value) / 10);
  if (field == "Priority" && value == priority_as_queue) return "MQPRI_PRIORITY_AS_Q_DEF";
  if (field == "CodedCharSetId" && value == 0 && structure != "MQMD") return "MQCCSI_UNDEFINED";
  return std::string(constant_name(family_of(field_families, field), value));
}

std::string meaning_of_parameter(std::int32_t id, std::int64_t value) {
  const std::string_view name = parameter_name(id);
  if (const Parameter* known = find_pcf_parameter(id);
      known != nullptr && std::holds_alternative<Parameter::Options>(known->slot)) {
    return describe_options(known->id, static_cast<std::int32_t>(value));
  }
  if (name.ends_with("_ATTRS") || name == "MQIACF_PARAMETER_ID" || name == "MQIACF_SELECTOR")
    return std::string(parameter_name(value));
  if (name == "MQIACF_REASON_CODE" || name == "MQIACF_ERROR_ID")
    return std::string(name_of(static_cast<Reason>(value)));
  if (name == "MQIACF_OPEN_OPTIONS") return flag_names("MQOO_", value);
  if (name == "MQIACF_REPORT") return report_names(value);
  if (name == "MQIACF_ENCODING") return encoding_name(value);
  return std::string(constant_name(family_of(value_families, name), value));
}

}  // namespace psgate::codec::inspect
