// A shared pointer of one word, for what a queue holds by the million. Only the broker's thread may copy one.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

namespace psgate::broker {

template <class T>
using Counter = boost::intrusive_ref_counter<T, boost::thread_unsafe_counter>;

template <class T>
struct Counted final : T, Counter<Counted<T>> {
  explicit Counted(T value) : T(std::move(value)) {}
};

template <class T>
using Shared = boost::intrusive_ptr<const Counted<T>>;

template <class T>
[[nodiscard]] Shared<T> share(T value) {
  return new Counted<T>(std::move(value));
}

}  // namespace psgate::broker
