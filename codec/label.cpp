#include "codec/label.hpp"

namespace psgate::codec {
namespace {

Reason reason_for(ccsid::Fault fault) {
  switch (fault) {
    case ccsid::Fault::unsupported_source:
      return Reason::source_ccsid_error;
    case ccsid::Fault::unsupported_target:
      return Reason::target_ccsid_error;
    case ccsid::Fault::unpaired_shift:
      return Reason::dbcs_error;
    case ccsid::Fault::substitution_refused:
      break;
  }
  return Reason::not_converted;
}

}  // namespace

Result<Bytes> convert_text(ByteView text, Coding from, Coding to) {
  auto converted = ccsid::convert(text, from.page(), to.page());
  if (!converted) return fail(reason_for(converted.error().fault), "{}", converted.error().detail);
  return std::move(*converted);
}

}  // namespace psgate::codec
