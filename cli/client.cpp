#include "cli/client.hpp"

#include <format>
#include <random>
#include <thread>

#include "cli/output.hpp"
#include "core/problem.hpp"
#include "server/daemon.hpp"

namespace vkdyno::cli {
namespace {

using namespace std::chrono_literals;
using Cause = TransportError::Cause;

constexpr auto patience = 120s;

core::ErrorKind kind_of(int status) {
  using enum core::ErrorKind;
  switch (status) {
    case 401:
    case 403:
      return forbidden;
    case 404:
      return not_found;
    case 409:
      return conflict;
    case 413:
      return too_large;
    case 408:
    case 429:
      return busy;
    case 503:
      return unavailable;
    case 507:
      return storage_full;
    default:
      return status >= 400 && status < 500 ? invalid : internal;
  }
}

bool is_problem(const HttpReply& reply) {
  return reply.header("content-type").starts_with("application/problem+json");
}

/// The answer of a daemon that is shutting down, or of a proxy while the daemon is away.
bool is_passing_failure(const HttpReply& reply) {
  return reply.status >= 502 && reply.status <= 504 &&
         (!is_problem(reply) || !reply.header("retry-after").empty());
}

std::string fresh_key() {
  std::random_device random;
  return std::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace

void ServerOptions::declare(Options& options) {
  options
      .option("--server", "URL", server,
              std::format("The daemon's address (default http://{})", server::default_listen))
      .environment("VKDYNO_SERVER");
}

Client::Client(const ServerOptions& options)
    : address_(base_url(options.server.value_or(server::default_listen))) {}

std::string Client::request(const std::string& method, std::string_view path,
                            const core::QueryParams& query, std::string json_body) {
  HttpRequest request{method, std::format("{}/api/v1{}", address_, path), std::move(json_body)};
  char separator = '?';
  for (const auto& [name, value] : query) {
    if (value.empty()) continue;
    request.url += std::format("{}{}={}", std::exchange(separator, '&'), name, url_encoded(value));
  }
  if (method != "GET") request.headers["Content-Type"] = "application/json";
  if (method == "POST") request.headers["Idempotency-Key"] = fresh_key();

  HttpReply reply = send_patiently(request);
  if (is_problem(reply)) {
    const auto problem = core::from_json<core::Problem>(reply.body, core::Reading::trusted);
    throw core::Error(kind_of(reply.status), problem.detail, problem.field);
  }
  if (reply.status / 100 != 2 || reply.header("content-type").starts_with("text/html")) {
    throw core::Error(core::ErrorKind::unavailable,
                      std::format("{} does not answer as a vkdyno daemon does (HTTP status {})",
                                  address_, reply.status));
  }
  return std::move(reply.body);
}

HttpReply Client::send_patiently(const HttpRequest& request) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  bool told = false;
  for (auto pause = 50ms;; pause = std::min(pause * 2, 2000ms)) {
    try {
      HttpReply reply = connection_.send(request);
      reached_ = true;
      if (!is_passing_failure(reply)) return reply;
      throw TransportError(Cause::interrupted, std::format("HTTP status {}", reply.status));
    } catch (const TransportError& error) {
      reached_ = reached_ || error.cause() == Cause::interrupted;
      const auto now = std::chrono::steady_clock::now();
      if (!reached_ || error.cause() == Cause::permanent || (deadline && now > *deadline)) {
        throw TransportError(error.cause(),
                             std::format("no daemon answers at {} ({})\nStart one with `vkdyno "
                                         "serve`, or name another with --server or VKDYNO_SERVER.",
                                         address_, error.what()));
      }
      if (!deadline) deadline = now + patience;
      // A brief gap is not worth a word.
      if (pause >= 500ms && !std::exchange(told, true)) {
        note(std::format("The daemon does not answer; trying again for {}.", patience));
      }
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace vkdyno::cli
