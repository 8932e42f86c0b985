// The daemon's API as calls that return values or throw core::Error.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "cli/options/options.hpp"
#include "client/remote.hpp"
#include "client/url.hpp"
#include "core/json/json.hpp"
#include "core/model/job.hpp"
#include "core/model/page.hpp"

namespace vkdyno::cli {

using client::url_encoded;

/// The options of every command that talks to a daemon.
struct ServerOptions {
  std::optional<std::string> server;
  std::string token;
  std::filesystem::path ca_file;

  /// `help` is for a command that works without a daemon, and so has no default.
  void declare(Options& options, const std::string& help = {});
  /// All but --server.
  void declare_credentials(Options& options);

  /// Whether the command line names a daemon, other than the environment's.
  bool is_named() const;

  client::Remote remote() const;
};

/// Paths are below /api/v1. Query values are encoded here, and empty ones left out; users' text in
/// a path needs url_encoded().
///
/// When nothing listens at the first request, that is an error at once. After that a request is
/// repeated for up to two minutes, which rides out a restart. A POST carries an idempotency key, so
/// that repeating it is safe.
class Client {
 public:
  explicit Client(const ServerOptions& options) : remote_(options.remote()) {}

  /// "http://HOST:PORT"
  const std::string& address() const { return remote_.address(); }

  /// The body of a successful reply.
  std::string request(const std::string& method, std::string_view path,
                      const core::QueryParams& query = {}, std::string json_body = {});

  /// Hands a long reply to `sink` as it arrives.
  void download(std::string_view path, const core::QueryParams& query,
                std::function<void(std::string_view)> sink);

  template <class T>
  T get(std::string_view path, const core::QueryParams& query = {}) {
    return core::from_json<T>(request("GET", path, query), core::ReadMode::trusted);
  }

  template <class T>
  T post(std::string_view path, std::string json_body = {}) {
    return core::from_json<T>(request("POST", path, {}, std::move(json_body)),
                              core::ReadMode::trusted);
  }

  /// For a POST that may be carried out twice, so that the daemon need not keep its reply.
  std::string post_idempotent(std::string_view path, std::string json_body);

  /// Streams a file to the daemon's store.
  void upload(const core::File& file);

  /// Queues a job, after sending those of its files that the daemon lacks.
  core::Job submit(const core::JobSpec& spec);

  /// The first `most` items of a list, over any number of pages. `next` is set when there are more.
  template <class Item>
  core::Page<Item> list(std::string_view path, const core::QueryParams& query = {},
                        std::size_t most = std::numeric_limits<std::size_t>::max()) {
    core::Page<Item> all;
    do {
      core::QueryParams params = query;
      params.emplace_back("cursor", all.next.value_or(""));
      if (most != std::numeric_limits<std::size_t>::max()) {
        params.emplace_back("limit", std::to_string(std::min(most - all.items.size(), page_size)));
      }
      auto page = get<core::Page<Item>>(path, params);
      std::ranges::move(page.items, std::back_inserter(all.items));
      all.next = std::move(page.next);
    } while (all.next && all.items.size() < most);
    return all;
  }

 private:
  static constexpr std::size_t page_size = 1000;

  /// `is_unrepeatable` may become true meanwhile, as when a part of the reply has been passed on.
  std::string send_patiently(const client::HttpRequest& request,
                             const bool& is_unrepeatable = false);

  client::Remote remote_;
  client::HttpConnection connection_;
  bool reached_ = false;
};

}  // namespace vkdyno::cli
