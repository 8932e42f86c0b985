#include "cli/client.hpp"

#include <format>

#include "api/file_messages.hpp"
#include "cli/print/output.hpp"
#include "cli/work/upload.hpp"
#include "client/retry.hpp"
#include "core/os/environment.hpp"
#include "server/daemon.hpp"

namespace vkdyno::cli {
namespace {

using namespace std::chrono_literals;
using client::TransportError;
using Cause = TransportError::Cause;

constexpr auto patience = 120s;

}  // namespace

void ServerOptions::declare(Options& options, const std::string& help) {
  options
      .option("--server", "URL", server,
              help.empty()
                  ? std::format("The daemon's address (default http://{})", server::default_listen)
                  : help)
      .environment("VKDYNO_SERVER");
  declare_credentials(options);
}

bool ServerOptions::is_named() const {
  return server && *server != core::environment_value("VKDYNO_SERVER");
}

client::Remote ServerOptions::remote() const {
  return client::Remote(server.value_or(server::default_listen), token, ca_file);
}

void ServerOptions::declare_credentials(Options& options) {
  options.option("--token", "TOKEN", token, "An access token; other users can see a command line")
      .environment("VKDYNO_TOKEN");
  options
      .option("--ca-file", "FILE", ca_file,
              "Trust these certificates for https, in place of the system's")
      .environment("VKDYNO_CA_FILE");
}

std::string Client::request(const std::string& method, std::string_view path,
                            const core::QueryParams& query, std::string json_body) {
  client::HttpRequest request = remote_.request(method, path, query, std::move(json_body));
  if (method == "POST") request.headers["Idempotency-Key"] = client::fresh_key();
  return send_patiently(request);
}

void Client::download(std::string_view path, const core::QueryParams& query,
                      std::function<void(std::string_view)> sink) {
  client::HttpRequest request = remote_.request("GET", path, query);
  bool has_begun = false;
  request.sink = [&](std::string_view piece) {
    has_begun = true;
    sink(piece);
  };
  send_patiently(request, has_begun);
}

std::string Client::post_idempotent(std::string_view path, std::string json_body) {
  return send_patiently(remote_.request("POST", path, {}, std::move(json_body)));
}

void Client::upload(const core::File& file) {
  client::HttpRequest request = remote_.request("PUT", "/files/" + file.hash());
  request.headers["Content-Type"] = api::binary_type;
  request.file = file;
  send_patiently(request);
}

core::Job Client::submit(const core::JobSpec& spec) {
  for (bool may_repeat = true;; may_repeat = false) {
    try {
      return post<core::Job>("/jobs", core::to_json(upload_files(*this, spec)));
    } catch (const core::Error& error) {
      // The last job that had one of the files may have been deleted in between.
      if (!may_repeat || error.kind() != core::ErrorKind::conflict ||
          error.field() != "stored_files")
        throw;
    }
  }
}

std::string Client::send_patiently(const client::HttpRequest& request,
                                   const bool& is_unrepeatable) {
  using Clock = std::chrono::steady_clock;
  std::string body;
  std::optional<Clock::time_point> first_failure;
  bool told = false;
  const auto on_error = [&](const core::Error& error) {
    const auto* transport = dynamic_cast<const TransportError*>(&error);
    if (transport == nullptr) throw core::Error(error);
    if (transport->cause() == Cause::foreign) throw TransportError(*transport);
    if (transport->cause() == Cause::permanent || is_unrepeatable) {
      throw TransportError(Cause::permanent,
                           std::format("cannot talk to {}: {}", address(), error.what()));
    }
    reached_ = reached_ || transport->cause() == Cause::interrupted;
    if (!first_failure) first_failure = Clock::now();
    const auto waited = Clock::now() - *first_failure;
    if (!reached_ || waited > patience) {
      throw TransportError(transport->cause(),
                           std::format("no daemon answers at {} ({})\nStart one with `vkdyno "
                                       "serve`, or name another with --server or VKDYNO_SERVER.",
                                       address(), error.what()));
    }
    // A brief gap is not worth a message.
    if (waited >= 500ms && !std::exchange(told, true)) {
      note(std::format("The daemon does not answer; trying again for {}.", patience));
    }
  };
  client::retry({}, [&] { body = remote_.send(connection_, request); }, on_error);
  reached_ = true;
  return body;
}

}  // namespace vkdyno::cli
