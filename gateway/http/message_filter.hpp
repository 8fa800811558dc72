// Which messages a search wants. One must satisfy all that the query gives.
#pragma once

#include "codec/md.hpp"
#include "gateway/http/api.hpp"

namespace psgate::gateway::http {

// As its subscriber knows them, or as its headers say. Those of a dead letter are the original's.
[[nodiscard]] std::vector<std::string> topics_of(const broker::Entry& entry, const codec::Md& md);

class MessageFilter {
 public:
  [[nodiscard]] static Result<MessageFilter> of(const Call& call);

  [[nodiscard]] bool accepts_envelope(const broker::Entry& entry) const;
  [[nodiscard]] bool reads_content() const;
  [[nodiscard]] bool accepts_content(const broker::Broker& broker, const broker::Entry& entry) const;

 private:
  [[nodiscard]] bool accepts_dead_letter(const broker::Entry& entry, const codec::Md& md) const;
  [[nodiscard]] bool accepts_topic(const std::string& topic) const;

  // Each is a start that the id may have. Digits may be hex, or the id's own text.
  std::vector<codec::Bytes> msg_ids_, correl_ids_;
  std::string topic_, text_;
  std::shared_ptr<const broker::TopicFilter> topic_pattern_;
  broker::Selector selector_;
  std::optional<std::string> reason_, destination_, destination_q_mgr_;
};

}  // namespace psgate::gateway::http
