#include "codec/pubsub/response.hpp"

#include "codec/pubsub/dialects.hpp"

namespace psgate::codec {

bool names_parameter(Reason reason) {
  using enum Reason;
  return reason == rfh_parm_error || reason == rfh_duplicate_parm || reason == rfh_parm_missing ||
         reason == structure_type_error || (reason >= cfin_parm_id_error && reason <= parm_count_too_small);
}

Result<Spliced> encode_response(const Response& response, Payload command) {
  const auto dialect = dialect_of(command.label.format);
  if (!dialect) return fail(Reason::md_format_error, "format {} has no responses", quoted(command.label.format));
  const auto encode = *dialect == Dialect::rfh1   ? rfh1_dialect::encode_response
                      : *dialect == Dialect::rfh2 ? rfh2_dialect::encode_response
                                                  : pcf_dialect::encode_response;
  return encode(response, command, header_coding(command.label.coding));
}

Result<Response> decode_response(Payload message) {
  const auto dialect = dialect_of(message.label.format);
  if (!dialect) return fail(Reason::md_format_error, "format {} has no responses", quoted(message.label.format));
  const auto decode = *dialect == Dialect::rfh1   ? rfh1_dialect::decode_response
                      : *dialect == Dialect::rfh2 ? rfh2_dialect::decode_response
                                                  : pcf_dialect::decode_response;
  return decode(message);
}

}  // namespace psgate::codec
