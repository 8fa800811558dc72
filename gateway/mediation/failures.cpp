#include "gateway/mediation/failures.hpp"

#include "codec/chain.hpp"
#include "codec/folder.hpp"
#include "codec/writer.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::mediation {
namespace {

constexpr std::string_view hop_mark = "M#", failure_folder = "psgate_failure";

}  // namespace

int hops_of(const codec::Md& md) {
  const std::string_view mark = md.appl_origin_data;
  if (!mark.starts_with(hop_mark)) return 0;
  return static_cast<int>(codec::parse_number<std::uint8_t>(mark.substr(hop_mark.size())).value_or(0));
}

void count_hop(codec::Md& md) { md.appl_origin_data = fmt::format("{}{:02}", hop_mark, std::min(hops_of(md) + 1, 99)); }

Status check_no_loop(const codec::Md& md) {
  if (hops_of(md) < most_hops) return {};
  return fail(looping, "it has passed {} mediations, and is taken to be in a loop", hops_of(md));
}

Result<Message> exception_for(Message message, const std::string& mediation, const broker::Address& source,
                              const Error& cause, broker::WallTime now) {
  forget_failure(message);
  count_hop(message.md);
  codec::Element folder{.name = std::string(failure_folder),
                        .children = {{"Mediation", mediation}, {"Cause", cause.detail}}};
  if (!message.topic.empty()) folder.children.push_back({"Topic", message.topic});
  // A header in front of a segment would stay inside the whole message if it were sent back elsewhere.
  const bool is_segment =
      (message.md.grouping.msg_flags & (codec::msg_flags::segment | codec::msg_flags::last_segment)) != 0;
  const auto folders = is_segment ? std::vector<codec::FolderText>() : std::vector{codec::write_folder(folder)};
  PSGATE_TRY(codec::Spliced letter, codec::prepend_folders(folders, {}, codec::Spliced::of(message.payload())));
  const codec::Dlh header{.cause = cause.reason,
                          .dest_q_name = source.queue,
                          .dest_q_mgr_name = source.q_mgr,
                          .put = put_context(codec::appl_types::queue_manager, mediation, now)};
  PSGATE_TRY(letter, codec::prepend(header, {}, std::move(letter)));
  message.replace(letter);
  return message;
}

void forget_failure(Message& message) {
  if (message.md.next.format != codec::formats::rfh2) return;
  const auto link = codec::read_header(message.data, 0, message.md.next);
  if (!link) return;
  const auto folders = codec::read_folders(std::get<codec::Rfh2>(link->header), link->label.coding, 0);
  if (!folders || folders->size() != 1 || codec::folder_name(folders->front()) != failure_folder) return;
  const auto folder = codec::parse_folder(folders->front());
  if (const codec::Element* topic = folder ? folder->child("Topic") : nullptr) message.topic = topic->value;
  message.md.next = link->next;
  message.data.erase(0, link->end);
}

}  // namespace psgate::gateway::mediation
