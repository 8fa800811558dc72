// The private calls that IBM's Java client makes.

#include <boost/endian/conversion.hpp>

#include "gateway/mqi/conversation.hpp"

namespace psgate::gateway {
namespace {

// JMS ends the wait of a receive() in this way when its connection is stopped or its consumer closed.
Status interrupt_gets(const Application& caller, const wire::SpiNotifyInput& input) {
  const auto& applications = caller.applications.all;
  const auto found = applications.find(boost::endian::load_big_u64(&input.connection_id[16]));
  if (found == applications.end() || found->second->user() != caller.user()) {
    return fail(Reason::hconn_error, "the user has no connection with that id");
  }
  for (auto& [handle, object] : found->second->objects) {
    if (broker::Getter* getter = object.queue ? object.queue->getter() : nullptr) {
      getter->interrupt({Reason::xwait_canceled, "the application ended the wait"});
    }
  }
  return {};
}

// The last bytes of the queue manager's name make way for the counter.
codec::Id first_of_run(broker::Broker& broker) {
  constexpr auto counter_size = wire::SpiReserveOutput::counter_size, number_size = sizeof(std::uint64_t);
  codec::Id id = broker.next_id();
  std::fill(std::shift_left(id.end() - number_size - counter_size, id.end(), counter_size), id.end(), 0);
  return id;
}

}  // namespace

Status Conversation::spi(Request& request) {
  codec::Reader& reader = request.reader;
  PSGATE_TRY(const auto call, codec::read<wire::SpiCall>(reader));
  switch (call.verb) {
    case wire::SpiVerb::query:
      reply(request.type, request.handle, Reason::none,
            writer_with(call, wire::SpiBlock{"SPQU"},
                        wire::SpiQueryOutput{{"SPQO"}, peer_.is_v7 ? wire::SpiVerb::open : wire::SpiVerb::activate}));
      return {};
    case wire::SpiVerb::put: {
      PSGATE_TRY(auto in_out, codec::read<wire::SpiPutInOut>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiPutInput>(reader));
      PSGATE_CHECK(check_data_length(request, input.length));
      wire::PutCall put{.md = in_out.md, .pmo = in_out.pmo, .length = input.length};
      const auto outcome =
          put_to(request, put, {(input.options & wire::SpiPutInput::deferred) != 0, broker::Duration(input.delay_ms)});
      in_out.md = put.md;
      in_out.pmo = put.pmo;
      // IBM's client waits for this reply even if it has asked for an asynchronous put.
      reply(request.type, request.handle, outcome, writer_with(call, in_out, wire::SpiBlock{"SPPO"}));
      return {};
    }
    case wire::SpiVerb::get: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiGetInOut>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiGetInput>(reader));
      wire::GetCall get{.md = in_out.md, .gmo = in_out.gmo, .length = input.buffer_length};
      mqget(*application_, request.handle, std::move(get), [this, call, handle = request.handle](Got& got) {
        const wire::SpiGetInOut answer{{"SPGU"}, got.call.md, got.call.gmo};
        reply(call.type, handle, got.outcome,
              writer_with(call, answer, wire::SpiGetOutput{{"SPGO"}, 0, got.call.length}), got.data.message,
              std::move(got.data.body_owner));
      });
      return {};
    }
    case wire::SpiVerb::activate: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiBlock>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiActivateInput>(reader));
      const Status settled =
          application_->session.settle_deferred({input.msg_id}, (input.options & wire::SpiActivateInput::cancel) == 0);
      reply(request.type, request.handle, outcome_of(settled), writer_with(call, in_out, wire::SpiBlock{"SPAO"}));
      return {};
    }
    default:
      return spi_v7(request, call);
  }
}

Status Conversation::spi_v7(Request& request, const wire::SpiCall& call) {
  codec::Reader& reader = request.reader;
  Application& application = *application_;
  switch (peer_.is_v7 ? call.verb : wire::SpiVerb()) {
    case wire::SpiVerb::reserve:
      reply(request.type, request.handle, Reason::none,
            writer_with(call, wire::SpiBlock{"SPRU"}, wire::SpiReserveOutput{{"SPRO"}, first_of_run(broker_)}));
      return {};
    case wire::SpiVerb::subscribe: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiBlock>(reader));
      PSGATE_TRY(auto block, codec::read<wire::SpiSubscribeBlock>(reader));
      application.session.run_until_caught_up([this, call, in_out, block, queue = request.handle]() mutable {
        const auto handle = mqsub(*application_, block.sd, queue, block.lsd);
        if (application_->session.is_catching_up()) return;
        block.id = "SPBO";
        block.subscription = handle.value_or(unusable_handle);
        reply(call.type, queue, outcome_of(handle), writer_with(call, in_out, block));
      });

      return {};
    }
    case wire::SpiVerb::notify: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiBlock>(reader));
      PSGATE_TRY(const auto input, codec::read<wire::SpiNotifyInput>(reader));
      const Status interrupted = interrupt_gets(application, input);
      reply(request.type, request.handle, outcome_of(interrupted), writer_with(call, in_out, wire::SpiBlock{"SPNO"}));
      return {};
    }
    case wire::SpiVerb::open: {
      PSGATE_TRY(const auto in_out, codec::read<wire::SpiBlock>(reader));
      PSGATE_TRY(auto block, codec::read<wire::SpiOpenBlock>(reader));
      wire::OpenCall asked{.od = std::move(block.od), .options = block.options, .fopa = wire::Fopa()};
      if ((block.private_options & wire::SpiOpenBlock::save_context) != 0 &&
          (asked.options & wire::open_options::any_input) != 0) {
        asked.options |= wire::open_options::save_all_context;
      }
      const auto opened = open(asked);
      block.id = "SPOO";
      block.od = std::move(asked.od);
      block.defaults = asked.fopa->defaults;
      reply(request.type, handle_of(opened), outcome_of(opened), writer_with(call, in_out, block));
      return {};
    }
    default:
      return fail(Reason::function_not_supported, "SPI verb {} is not supported", static_cast<std::int32_t>(call.verb));
  }
}

}  // namespace psgate::gateway
