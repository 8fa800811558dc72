#include "gateway/pubsub/commands.hpp"

namespace psgate::gateway {
namespace {

using codec::Response;

Checked<Response> publish(const CommandRequest& request) {
  const codec::Command& command = request.command;
  PSGATE_TRY(const Identity publisher, request.identity());
  const std::int32_t registered = register_implicitly(request, publisher);
  // The command's ReplyToQ is where its response goes, and no business of the subscribers.
  broker::PublishOptions options{.retain = (command.pub_options & codec::pub_options::retain) != 0,
                                 .suppress_reply_to = true,
                                 .local = (registered & codec::reg_options::local) != 0};
  broker::ToTopics to{.stream = request.space.stream};
  for (const std::string& topic : command.topics) to.topics.push_back(request.space.whole(topic));

  if ((command.pub_options & codec::pub_options::other_subscribers_only) != 0) {
    options.is_own = [&](const broker::Subscription& subscription) {
      return subscription.destination() == publisher.address && subscription.correl_id == publisher.correl_id;
    };
  }
  auto published = request.transaction.accept({.message = request.entry,
                                               .to = std::move(to),
                                               .authority = request.principal(),
                                               .source = broker::Source::broker,
                                               .publishing = std::move(options)});
  if (published) return Response();
  if (published.error().reason == Reason::not_authorized) published.error().reason = Reason::command_not_authorized;
  return tl::make_unexpected(std::move(published.error()));
}

Checked<Response> delete_publications(const CommandRequest& request) {
  for (const std::string& topic : request.command.topics) {
    const std::string whole = request.space.whole(topic);
    const broker::Pattern pattern{whole, request.wildcards(), request.space.prefix_size()};
    PSGATE_CHECK(request.check_authority(pattern, broker::rights::pub));
    PSGATE_CHECK(
        request.transaction.delete_retained({pattern, request.is_v6() ? std::string_view(request.space.stream) : "",
                                             (request.command.del_options & codec::del_options::local) != 0}));
  }
  return Response();
}

// As in V6. A queue that the command itself needs cannot become a stream.
Checked<void> open_stream(const CommandRequest& request) {
  const std::string& stream = request.space.stream;
  const bool subscribes = request.command.verb == codec::Verb::reg_sub;
  const Status opened =
      stream == request.md.reply_to_q || stream == request.command.q_name
          ? fail(Reason::unknown_stream, "{} is the sender's own queue, and no stream", stream)
          : request.transaction.open_stream(stream, request.principal(),
                                            subscribes ? broker::rights::browse : broker::rights::put);
  if (opened) return {};
  const Error& cause = opened.error();
  return codec::fail_on(Param::stream, stream,
                        cause.reason == Reason::not_authorized ? Reason::command_not_authorized : cause.reason,
                        cause.detail);
}

}  // namespace

Checked<Response> run_command(broker::Transaction& transaction, broker::CatchUp& catch_up, Announcer& announcer,
                              const broker::Entry& entry, const codec::Md& md, const std::string& queue) {
  if (md.msg_type != codec::msg_types::request && md.msg_type != codec::msg_types::datagram) {
    return fail(Reason::msg_type_error, "MsgType is {}, and a command is a request or a datagram", md.msg_type);
  }
  PSGATE_TRY(const codec::CommandMessage& message, codec::decode_valid_command({md.next, entry.content().data}));
  PSGATE_TRY(TopicSpace space, space_of(transaction.broker().catalog(), message, entry.message->size(), queue));
  const CommandRequest request{transaction, catch_up,        announcer,       entry,
                               md,          message.dialect, message.command, std::move(space)};
  if (request.space.is_new) PSGATE_CHECK(open_stream(request));
  switch (message.command.verb) {
    case codec::Verb::publish:
      return publish(request);
    case codec::Verb::delete_pub:
      return delete_publications(request);
    case codec::Verb::reg_sub:
      return register_subscriber(request);
    case codec::Verb::dereg_sub:
      return deregister_subscriber(request);
    case codec::Verb::req_update:
      return request_update(request);
    case codec::Verb::reg_pub:
      return register_publisher(request);
    case codec::Verb::dereg_pub:
      break;
  }
  return deregister_publisher(request);
}

}  // namespace psgate::gateway
