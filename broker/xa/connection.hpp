// One session as a coordinator sees it: the calls of XA, with the states and the answers of its specification.
#pragma once

#include "broker/session.hpp"
#include "broker/xa/branch.hpp"

namespace psgate::broker {

// As with any work of a session, an answer must wait for when_settled(). A branch can be joined or finished through any
// connection of the user who started it, or of an administrator.
class XaConnection {
 public:
  enum class Start { anew, join, resume };
  enum class End { success, suspend, fail };

  explicit XaConnection(Session& session) : session_(session) {}
  XaConnection(const XaConnection&) = delete;
  XaConnection& operator=(const XaConnection&) = delete;
  // Backs out the unprepared branches that it has worked in, unless it has been told to leave().
  ~XaConnection();

  // From then on, work under syncpoint needs a branch.
  XaCode open();
  XaCode close();
  [[nodiscard]] bool is_open() const { return session_.is_coordinated_; }
  XaCode start(const Xid& xid, Start how);
  XaCode end(const Xid& xid, End how);
  XaCode prepare(const Xid& xid);
  XaCode commit(const Xid& xid, bool one_phase);
  XaCode roll_back(const Xid& xid);
  XaCode forget(const Xid& xid);
  // The next few that are prepared or heuristically completed. Nothing if no scan has been started.
  [[nodiscard]] std::optional<std::vector<Xid>> recover(std::size_t most, bool starts_scan, bool ends_scan);

  // For an orderly disconnection. Branches that it has ended stay for a while, for another connection to finish.
  void leave();
  [[nodiscard]] bool has_unfinished_work() const;

 private:
  [[nodiscard]] tl::expected<BranchPtr, XaCode> find(const Xid& xid);
  // The same for a call that needs the branch to be idle.
  [[nodiscard]] tl::expected<BranchPtr, XaCode> find_idle(const Xid& xid);
  [[nodiscard]] bool may_finish(const Branch& branch) const;
  void enter(const BranchPtr& branch);

  Session& session_;
  std::set<BranchPtr> suspended_, worked_in_;
  std::optional<std::uint64_t> scanned_to_;
};

}  // namespace psgate::broker
