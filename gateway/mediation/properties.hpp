// The MQRFH and MQRFH2 headers at the start of a message, opened for changes.
#pragma once

#include "codec/chain.hpp"
#include "codec/folder.hpp"
#include "gateway/mediation/message.hpp"

namespace psgate::gateway::mediation {

// An MQRFH's pairs count as the usr folder, so that its reader never meets a header that it does not know. Folders
// that no change touches are passed on unparsed.
class Properties {
 public:
  using Path = std::span<const std::string>;

  // Valid until the message changes.
  [[nodiscard]] static Result<Properties> of(const Message& message);

  // Removes all of that name, and gives the first.
  [[nodiscard]] Result<std::optional<codec::Element>> take(Path path);
  [[nodiscard]] Status set(Path path, codec::Element value);
  [[nodiscard]] Status write_to(Message& message) const;

 private:
  [[nodiscard]] bool may_be_pair(Path path) const { return rfh_ && path.size() == 2 && path.front() == "usr"; }

  std::optional<codec::Link> rfh_;
  std::vector<codec::NameValue> pairs_;
  std::vector<codec::FolderText> folders_;
  codec::Coding folder_coding_;
  codec::Payload rest_;
};

}  // namespace psgate::gateway::mediation
