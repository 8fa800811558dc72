#include "gateway/mediation/failures.hpp"

#include "codec/chain.hpp"
#include "codec/folder.hpp"
#include "codec/writer.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::mediation {
namespace {

constexpr std::string_view hop_mark = "M#", failure_folder = "psgate_failure";

struct Failure {
  codec::Element folder;
  codec::Link header;

  [[nodiscard]] std::optional<std::string> value_of(std::string_view name) const {
    const codec::Element* found = folder.child(name);
    return found != nullptr ? std::optional(found->value) : std::nullopt;
  }
};

std::optional<Failure> failure_in(codec::Payload message) {
  if (message.label.format != codec::formats::rfh2) return std::nullopt;
  auto link = codec::read_header(message.data, 0, message.label);
  if (!link) return std::nullopt;
  const auto folders = codec::read_folders(std::get<codec::Rfh2>(link->header), link->label.coding, 0);
  if (!folders || folders->size() != 1 || codec::folder_name(folders->front()) != failure_folder) return std::nullopt;
  return Failure{codec::parse_folder(folders->front()).value_or(codec::Element()), std::move(*link)};
}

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
  const auto failure = failure_in(message.payload());
  if (!failure) return;
  message.topic = failure->value_of("Topic").value_or(message.topic);
  message.md.next = failure->header.next;
  message.data.erase(0, failure->header.end);
}

std::string cause_of_failure(codec::Payload behind_dlh) {
  const auto failure = failure_in(behind_dlh);
  if (!failure) return {};
  return fmt::format("mediation {}: {}", failure->value_of("Mediation").value_or(""),
                     failure->value_of("Cause").value_or(""));
}

}  // namespace psgate::gateway::mediation
