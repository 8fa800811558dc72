// Words what the observer is told, and counts the faults.
#pragma once

#include "gateway/migration/migration.hpp"

namespace psgate::gateway::migration {

class Report {
 public:
  // With no observer, it only counts.
  explicit Report(Observer* observer = nullptr) : observer_(observer) {}

  void result(std::string_view subject, std::string_view text) const {
    if (observer_ != nullptr) observer_->result(subject, text);
  }
  void note(std::string_view subject, std::string_view text) const {
    if (observer_ != nullptr) observer_->note(subject, text);
  }
  void fault(std::string_view subject, std::string_view text) {
    ++faults_;
    if (observer_ != nullptr) observer_->fault(subject, text);
  }
  void progress(std::string_view activity, std::size_t done, std::size_t total) const {
    if (observer_ != nullptr) observer_->progress(activity, done, total);
  }

  // Makes a failure a fault of that subject, and so lets the rest go on, unless a connection is gone.
  [[nodiscard]] Status bear(std::string_view subject, Status outcome) {
    if (outcome || is_fatal(outcome.error())) return outcome;
    fault(subject, text_of(outcome.error()));
    return {};
  }

  [[nodiscard]] static bool is_fatal(const Error& error) {
    return error.reason == Reason::connection_broken || error.reason == Reason::q_mgr_quiescing ||
           error.reason == Reason::q_mgr_stopping;
  }
  // What migration itself objects to has no reason code.
  [[nodiscard]] static std::string text_of(const Error& error) {
    return error.reason == Reason::none ? error.detail : describe(error);
  }

  [[nodiscard]] std::size_t faults() const { return faults_; }

 private:
  Observer* observer_;
  std::size_t faults_ = 0;
};

template <class... Args>
[[nodiscard]] tl::unexpected<Error> refuse(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(Reason::none, detail, std::forward<Args>(args)...);
}

// Says where a failure happened.
template <class T>
[[nodiscard]] Result<T> within(std::string_view place, Result<T> result) {
  if (!result) result.error().detail = fmt::format("{}: {}", place, result.error().detail);
  return result;
}

}  // namespace psgate::gateway::migration
