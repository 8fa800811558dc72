// The private calls by which JMS leaves a DeregSub that is released if its connection dies.
#include "codec/channel/spi.hpp"

#include "gateway/mqi/conversation.hpp"

namespace psgate::gateway {

Status Conversation::spi(Request& request) {
  codec::Reader& reader = request.reader;
  PSGATE_TRY(const auto call, codec::read<wire::SpiCall>(reader));
  switch (call.verb) {
    case wire::SpiVerb::query:
      reply(request.type, request.handle, Reason::none,
            writer_with(call, wire::SpiBlock{"SPQU"}, wire::SpiQueryOutput{{"SPQO"}}));
      return {};
    case wire::SpiVerb::put: {
      PSGATE_TRY(auto in_out, codec::read<wire::SpiPutInOut>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiPutInput>(reader));
      PSGATE_CHECK(check_data_length(request, input.length));
      wire::PutCall put{.md = in_out.md, .pmo = in_out.pmo, .length = input.length};
      const auto outcome = put_to(request, put, (input.options & wire::SpiPutInput::deferred) != 0);
      in_out.md = put.md;
      in_out.pmo = put.pmo;
      reply(request.type, request.handle, outcome, writer_with(call, in_out, wire::SpiBlock{"SPPO"}));
      return {};
    }
    case wire::SpiVerb::activate: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiBlock>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiActivateInput>(reader));
      const Status settled = lift(application_->session.settle_deferred(
          {input.q_name, input.q_mgr_name}, {input.msg_id}, (input.options & wire::SpiActivateInput::cancel) == 0));
      reply(request.type, request.handle, outcome_of(settled), writer_with(call, in_out, wire::SpiBlock{"SPAO"}));
      return {};
    }
  }
  return fail(Reason::function_not_supported, "SPI verb {} is not supported", static_cast<std::int32_t>(call.verb));
}

}  // namespace psgate::gateway
