#pragma once

#include <map>
#include <string>
#include <string_view>

namespace vkdyno::test {

struct RawReply {
  int status = 0;
  std::map<std::string, std::string> headers;  ///< Names are in lower case.
  std::string body;
};

/// A bare connection to a loopback port, for what an HTTP client would hide or refuse to send.
/// Reads throw at the time limit.
class Socket {
 public:
  struct Accepted {
    int descriptor;
  };

  explicit Socket(int port);
  /// Takes over the server's end of a connection.
  explicit Socket(Accepted accepted) : descriptor_(accepted.descriptor) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  /// False when the other side has closed.
  bool send(std::string_view bytes) const;

  /// Everything up to and including `marker`. Throws when the other side closes first.
  std::string read_through(std::string_view marker);

  /// Exactly this many bytes.
  std::string take(std::size_t count);

  /// A reply's head, and as much body as its Content-Length gives.
  RawReply read_reply();

  /// Everything until the other side closes.
  std::string read_to_end();

 private:
  bool receive();

  int descriptor_;
  std::string unread_;
};

}  // namespace vkdyno::test
