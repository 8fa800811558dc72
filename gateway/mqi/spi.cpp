// The private calls that JMS makes: to leave a DeregSub that is released if its connection dies, and to select.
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
    case wire::SpiVerb::get: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiGetInOut>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiGetInput>(reader));
      const wire::GetCall get{.md = in_out.md, .gmo = in_out.gmo, .length = input.buffer_length};
      mqget(*application_, request.handle, get, [this, call, handle = request.handle](Got got) {
        const wire::SpiGetInOut answer{{"SPGU"}, got.call.md, got.call.gmo};
        reply(call.type, handle, got.outcome,
              writer_with(call, answer, wire::SpiGetOutput{{"SPGO"}, 0, got.call.length}), std::move(got.data));
      });
      return {};
    }
    case wire::SpiVerb::activate: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiBlock>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiActivateInput>(reader));
      const Status settled = lift(
          application_->session.settle_deferred({input.msg_id}, (input.options & wire::SpiActivateInput::cancel) == 0));
      reply(request.type, request.handle, outcome_of(settled), writer_with(call, in_out, wire::SpiBlock{"SPAO"}));
      return {};
    }
  }
  return fail(Reason::function_not_supported, "SPI verb {} is not supported", static_cast<std::int32_t>(call.verb));
}

}  // namespace psgate::gateway
