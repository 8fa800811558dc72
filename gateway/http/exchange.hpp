// An HTTP request and its response, with nothing of the socket.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace psgate::gateway::http {

struct Request {
  std::string method, path;
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // By their names in lower case.
  std::string body, peer_address;

  [[nodiscard]] std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
  [[nodiscard]] std::string parameter(const std::string& name) const {
    return query.contains(name) ? query.at(name) : "";
  }
};

struct Response {
  unsigned status = 200;
  std::string body, content_type = "application/json";
  std::map<std::string, std::string> headers;
};

// Called once, at any time.
using Respond = std::function<void(Response)>;

}  // namespace psgate::gateway::http
