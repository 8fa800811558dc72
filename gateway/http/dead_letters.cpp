#include "gateway/http/dead_letters.hpp"

#include "broker/queues/routing.hpp"
#include "codec/inspect/names.hpp"
#include "gateway/mediation/failures.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::http {
namespace {

// {0} is the queue that it was for, and {1} that queue's queue manager.
constexpr std::pair<Reason, std::string_view> remedies[] = {
    {Reason::q_full, "Have {0} emptied, or raise its MAXDEPTH, and then retry."},
    {Reason::put_inhibited, "Alter {0}, or the topic that the cause names, so that it takes messages, and then retry."},
    {Reason::unknown_object_name, "Define {0} at {1} and then retry, or move the messages to the right queue."},
    {Reason::unknown_alias_base_q, "Define the TARGET of alias {0}, and then retry."},
    {Reason::unknown_remote_q_mgr, "Define a transmission queue that leads to {1}, and then retry."},
    {Reason::unknown_xmit_q, "Define the transmission queue that leads to {1}, and then retry."},
    {Reason::msg_too_big_for_q, "Raise the MAXMSGL of {0}, and then retry."},
    {Reason::msg_too_big_for_q_mgr, "Raise the MAXMSGL of queue manager {1}, and then retry."},
    {Reason::msg_too_big_for_channel, "Raise the MAXMSGL of the channel to {1}, at both ends, and then retry."},
    {Reason::q_space_not_available, "Make room in the store of {1}, and then retry."},
    {Reason::persistent_not_allowed, "{0} is temporary, and takes nothing persistent. Move them to a permanent queue."},
    {Reason::not_authorized, "Give the sender the authority that it lacks on {0}, and then retry."},
    {Reason::command_not_authorized,
     "Give the sender the authority that the cause names, and then retry. A command keeps its sender's authority."},
    {Reason::publication_failure, "Mend the subscriber's queue that the cause names, and then retry."},
    {Reason::unknown_stream, "Define the stream's queue, add it to SYSTEM.QPUBSUB.QUEUE.NAMELIST, and then retry."},
    {Reason::incorrect_q,
     "The sender must put Publish on a stream's queue, and registrations on the control queue. A retry fails again."},
    {Reason::q_name_error, "Define the queue that the command names, and then retry."},
};

std::string remedy_for(const broker::Catalog& catalog, const DeadLetter& letter) {
  const auto [queue, q_mgr] = letter.destination();
  // These two headers name the queue that the message came from.
  if (!mediation::cause_of_failure(letter.original).empty())
    return fmt::format("Remove the cause, and then retry. The messages go back to {}, and so to the mediation.", queue);
  if (letter.was_delayed()) return "Remove the cause, and then retry. A delayed publication is then published at once.";
  const auto* known = std::ranges::find(remedies, letter.header.cause, &std::pair<Reason, std::string_view>::first);
  if (known != std::end(remedies)) return fmt::format(fmt::runtime(known->second), queue, q_mgr);
  if (const broker::QueueView named = is_this_q_mgr(catalog, q_mgr) ? catalog.queue(queue) : nullptr;
      named && named->is_command_queue()) {
    return "The broker refused the command, and will again unless the cause has gone. Have its sender mend it; "
           "then export these messages if they matter, and delete them.";
  }
  return "Inspect one, remove the cause, and then retry. Or export them, and delete them.";
}

}  // namespace

std::optional<DeadLetter> DeadLetter::in(const broker::Entry& entry, const codec::Md& md) {
  if (md.next.format != codec::Dlh::format || entry.delivery) return std::nullopt;
  const codec::ByteView data = entry.content().data;
  auto first = codec::read_header(data, 0, md.next);
  if (!first) return std::nullopt;
  return DeadLetter{std::get<codec::Dlh>(std::move(first->header)), {first->next, data.substr(first->end)}};
}

json::object account_of(const broker::Broker& broker, const broker::Entry& entry, const DeadLetter& letter) {
  const auto reason = static_cast<std::int32_t>(letter.header.cause);
  const std::string logged = cause_attached_to(entry.content());
  return {{"reason", reason},
          {"reason_name", codec::inspect::meaning_of_field(codec::Dlh::name, "Reason", reason)},
          {"destination", text(letter.header.dest_q_name)},
          {"destination_qmgr", text(letter.header.dest_q_mgr_name)},
          {"cause", text(logged.empty() ? mediation::cause_of_failure(letter.original) : logged)},
          {"advice", text(remedy_for(broker.catalog(), letter))}};
}

}  // namespace psgate::gateway::http
