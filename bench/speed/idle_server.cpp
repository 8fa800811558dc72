#include "bench/speed/idle_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "bench/speed/sockets.hpp"

namespace psgate::bench {
namespace {

// The file is written in advance and used as a ring, so that a sync has no metadata to write.
class Syncer {
 public:
  explicit Syncer(const std::filesystem::path& file) : file_(::open(file.c_str(), O_WRONLY | O_CREAT, 0600)) {
    const codec::Bytes page(4096, '\0');
    for (std::size_t size = 0; size < ring_size; size += page.size()) checked(::write(file_, page.data(), page.size()));
    checked(::fsync(file_));
  }
  ~Syncer() { start({}); }

  // `synced` becomes readable when it is done. An empty message ends the thread.
  void start(codec::ByteView message) {
    message_ = message;
    ::eventfd_write(wanted_, 1);
  }

  const Descriptor synced{::eventfd(0, 0)};

 private:
  static constexpr std::size_t ring_size = std::size_t{4} << 20;

  void run() {
    eventfd_t count = 0;
    for (std::size_t offset = 0; ::eventfd_read(wanted_, &count) == 0 && !message_.empty();) {
      if (offset + message_.size() > ring_size) offset = 0;
      offset += static_cast<std::size_t>(
          checked(::pwrite(file_, message_.data(), message_.size(), static_cast<off_t>(offset))));
      checked(::fdatasync(file_));
      ::eventfd_write(synced, 1);
    }
  }

  const Descriptor file_, wanted_{::eventfd(0, 0)};
  codec::Bytes message_;
  std::jthread thread_{[this] { run(); }};
};

class Peer {
 public:
  explicit Peer(int listener) : socket(::accept(listener, nullptr, nullptr)) {}

  // Empty once the client has closed.
  codec::ByteView call() {
    std::size_t size = 0;
    while (!whole_segment({input_.data(), size})) {
      const ssize_t more = ::recv(socket, &input_.at(size), input_.size() - size, 0);
      if (more <= 0) return {};
      size += static_cast<std::size_t>(more);
    }
    return {input_.data(), size};
  }
  void answer(codec::ByteView reply) const { checked(::send(socket, reply.data(), reply.size(), MSG_NOSIGNAL)); }

  const Descriptor socket;

 private:
  std::array<char, 4096> input_{};
};

void serve(int listener, const IdleServer::Replies& replies, Syncer* syncer) {
  constexpr std::size_t type_offset = 9;
  Peer publisher(listener), subscriber(listener);
  std::array<pollfd, 3> events{{{publisher.socket, POLLIN},
                                {subscriber.socket, POLLIN},
                                {syncer != nullptr ? int{syncer->synced} : -1, POLLIN}}};
  for (std::size_t depth = 0, gets = 0; checked(::poll(events.data(), events.size(), -1)) > 0;) {
    eventfd_t puts_done = 0;
    if (events[0].revents != 0) {
      const codec::ByteView put = publisher.call();
      if (put.empty()) return;
      syncer != nullptr ? syncer->start(put) : void(++puts_done);
    }
    if (events[1].revents != 0) {
      const codec::ByteView call = subscriber.call();
      if (call.empty()) return;
      const bool is_get = static_cast<wire::SegmentType>(call[type_offset]) == wire::SegmentType::get;
      is_get ? void(++gets) : subscriber.answer(replies.commit);
    }
    if (events[2].revents != 0) ::eventfd_read(events[2].fd, &puts_done);
    if (puts_done > 0) publisher.answer(replies.put);
    for (depth += puts_done; depth > 0 && gets > 0; --depth, --gets) subscriber.answer(replies.get);
  }
}

}  // namespace

IdleServer::IdleServer(Replies replies, bool syncs) {
  Descriptor listener = listening_on(port_);
  auto syncer = syncs ? std::make_unique<Syncer>(folder_.path / "ring") : nullptr;
  thread_ = std::jthread([listener = std::move(listener), replies = std::move(replies), syncer = std::move(syncer)] {
    serve(listener, replies, syncer.get());
  });
}

}  // namespace psgate::bench
