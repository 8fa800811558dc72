// One PCF command from its bytes to its responses.
#pragma once

#include <deque>

#include "codec/pcf.hpp"
#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Runs one command, and gives its responses one at a time.
class PcfExchange {
 public:
  PcfExchange(Context& gateway, Caller caller, codec::ByteView command, codec::Coding coding);

  // Does a little more of the work, which may complete a response.
  void advance();
  // The next response, if it is known whether it is the last.
  [[nodiscard]] const codec::Pcf* ready() const;
  void pop() { responses_.pop_front(); }
  [[nodiscard]] bool is_over() const { return finished_ && responses_.empty(); }
  // Unless it is null after advance(), that can do nothing until another host answers.
  [[nodiscard]] Awaited* awaited() const { return reply_.awaited.get(); }
  // Why the command could not be run, if so.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

 private:
  [[nodiscard]] Result<Reply> start(Context& gateway, Caller caller, codec::ByteView command, codec::Coding coding);
  void add_row(const Row& row);
  void add_name(const Row& row);
  void add_text(std::string text);
  void add_failure(const Error& error);
  codec::Pcf& add_response();
  void finish();

  std::int32_t command_ = 0, responses_made_ = 0;
  codec::PcfParameter names_, types_;  // Of an Inquire Names command, which has one response.
  Reply reply_;
  std::size_t next_row_ = 0;
  std::deque<codec::Pcf> responses_;
  std::optional<Error> failure_;
  bool finished_ = false;
};

}  // namespace psgate::gateway::admin
