#include "cli/client.hpp"

#include <format>
#include <future>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/e2e/harness/sandbox.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::cli {
namespace {

using test::contains;
using test::error_of;
using Texts = std::vector<std::string>;

/// A loopback port that refuses connections until it is given a script.
class ScriptedServer {
 public:
  ScriptedServer() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(listener_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    url = std::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  }
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ~ScriptedServer() {
    shutdown(listener_, SHUT_RDWR);
    if (requests.valid()) requests.wait();
    close(listener_);
  }

  /// Each reply is for one connection, whose request has no body.
  void answer(const Texts& replies) {
    listen(listener_, 4);
    requests = std::async(std::launch::async, [this, replies] {
      Texts heads;
      for (const std::string& reply : replies) {
        const int peer = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
        std::string& head = heads.emplace_back();
        for (char c = 0; !head.ends_with("\r\n\r\n") && read(peer, &c, 1) == 1;) head += c;
        send(peer, reply.data(), reply.size(), MSG_NOSIGNAL);
        close(peer);
      }
      return heads;
    });
  }

  std::string url;
  std::future<Texts> requests;

 private:
  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

std::string reply(int status, std::string_view body, std::string_view type = "application/json") {
  return std::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Type: {}\r\n\r\n{}", status,
                     type, body);
}

std::string problem(int status, std::string_view more_headers = {}) {
  return reply(status,
               std::format(R"({{"type": "about:blank", "title": "X", "status": {},
                                "detail": "the cause", "field": "f", "newer": 1}})",
                           status),
               std::format("application/problem+json{}", more_headers));
}

}  // namespace

TEST_CASE("a POST whose reply is lost is repeated with the same idempotency key") {
  ScriptedServer server;
  server.answer({"", reply(502, "", "text/html"), problem(503, "\r\nRetry-After: 1"),
                 reply(202, "7"), reply(202, "8")});
  Client client({server.url});
  CHECK(client.post<int>("/jobs") == 7);
  CHECK(client.post<int>("/jobs") == 8);
  const Texts requests = server.requests.get();
  CHECK(contains(requests[0], "Idempotency-Key: "));
  CHECK(requests[3] == requests[0]);
  CHECK(requests[4] != requests[0]);
}

TEST_CASE("a list follows its cursor, and encodes values") {
  ScriptedServer server;
  server.answer({reply(200, R"({"items": [1, 2], "next": "a/b"})"),
                 reply(200, R"({"items": [3], "next": null})")});
  const auto all =
      Client({server.url + '/'}).list<int>("/jobs", {{"from", "10:00+02 &é"}, {"to", ""}});
  CHECK(all.items == std::vector{1, 2, 3});
  CHECK(contains(server.requests.get()[1],
                 "GET /api/v1/jobs?from=10%3A00%2B02%20%26%C3%A9&cursor=a%2Fb HTTP"));
}

TEST_CASE("a problem document becomes an error of its kind") {
  using enum core::ErrorKind;
  for (const auto& [status, kind] : std::map<int, core::ErrorKind>{{400, invalid},
                                                                   {404, not_found},
                                                                   {409, conflict},
                                                                   {500, internal},
                                                                   {503, unavailable}}) {
    ScriptedServer server;
    server.answer({problem(status)});
    const core::Error error = error_of([&] { Client({server.url}).get<int>("/jobs"); });
    CHECK(error.kind() == kind);
    CHECK(std::string(error.what()) == "the cause");
    CHECK(error.field() == "f");
  }
}

TEST_CASE("a missing daemon, or another kind of server, exits with 3") {
  ScriptedServer server;
  const test::Sandbox sandbox({{"VKDYNO_SERVER", server.url}});
  const Finished absent = sandbox.vkdyno({"submit", "quick"});
  CHECK(absent.status == 3);
  CHECK(contains(absent.err, "no daemon answers at " + server.url));

  server.answer({reply(404, "<p>Not found", "text/html")});
  const Finished other = sandbox.vkdyno({"jobs"});
  CHECK(other.status == 3);
  CHECK(contains(other.err, "does not answer as a vkdyno daemon"));
}

TEST_CASE("loopback is not reached through a proxy") {
  const ScriptedServer proxy;
  ScriptedServer server;
  server.answer({reply(200, R"({"items": [], "next": null})")});
  const test::Sandbox sandbox(
      {{"http_proxy", proxy.url}, {"no_proxy", std::nullopt}, {"NO_PROXY", std::nullopt}});
  CHECK(sandbox.vkdyno({"jobs", "--server", server.url}).status == 0);
}

}  // namespace vkdyno::cli
