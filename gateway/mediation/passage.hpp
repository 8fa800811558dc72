// One message on its way through a mediation's steps. It touches neither the broker nor a socket.
#pragma once

#include "gateway/mediation/exchange.hpp"
#include "gateway/mediation/plan.hpp"

namespace psgate::gateway::mediation {

class Passage {
 public:
  struct Output {
    End to;
    Message message;
  };
  // Is told what each step did, with the step's number from 1.
  using Witness = std::function<void(std::size_t number, const Step& step, std::string_view outcome)>;

  // The plan must outlast it.
  Passage(const Plan& plan, Message message, broker::WallTime now, Witness witness = {});

  // Runs steps until none is left, or until one has a question. An error names its step.
  [[nodiscard]] Result<std::optional<Question>> proceed();
  // One of these two must follow a question.
  [[nodiscard]] Status take_reply(const Result<Letter>& reply);
  void pass_over_question(std::string_view outcome) { conclude(outcome); }

  std::vector<Output> outputs;
  bool is_dropped = false;

 private:
  [[nodiscard]] Result<std::optional<Question>> run(const Step& step);
  [[nodiscard]] Status change(const Step::Action& action);
  [[nodiscard]] View& view();
  void conclude(std::string_view outcome);
  [[nodiscard]] tl::unexpected<Error> at_this_step(const Error& cause) const;

  const Plan& plan_;
  Message message_;
  const broker::WallTime now_;
  const Witness witness_;
  std::optional<View> view_;
  std::size_t next_ = 0;
  bool has_left_ = false;
};

}  // namespace psgate::gateway::mediation
