// A put with a delivery delay, as JMS makes it.
#pragma once

#include "broker/scheduler.hpp"
#include "codec/channel/spi.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::tests {

inline const codec::channel::SpiCall spi_put{.verb = codec::channel::SpiVerb::put};

// What follows that call.
inline codec::Bytes delayed_put_blocks(const codec::Md& md, codec::ByteView data, broker::Duration delay,
                                       std::int32_t options = 0) {
  using namespace codec::channel;
  const SpiPutInOut in_out{{"SPPU"}, md, {.options = options}};
  const SpiPutInput input{{"SPPI", spi_put_with_delay}, 0, static_cast<std::int32_t>(data.size()), delay.count()};
  return codec::write(in_out, {}).value().append(codec::write(input, {}).value()).append(data);
}

inline codec::Status put_delayed(gateway::client::Connection& connection, const gateway::client::Queue& to,
                                 const codec::Md& md, codec::ByteView data, broker::Duration delay,
                                 std::int32_t options = 0) {
  PSGATE_TRY(const auto answer, connection.call(to.handle, spi_put, delayed_put_blocks(md, data, delay, options)));
  return answer.failed() ? codec::fail(answer.reason(), "a delayed put failed") : codec::Status();
}

}  // namespace psgate::tests
