#include "db/bisections.hpp"

#include <format>

#include "api/paging.hpp"
#include "api/routes/routes.hpp"
#include "db/bisection_changes.hpp"

namespace vkdyno::api {
namespace {

using core::Bisection;

struct ListQuery : Paging {
  std::string project;
  std::optional<core::BisectionState> state;
};

void describe(core::Codec& codec, ListQuery& query) {
  describe(codec, static_cast<Paging&>(query));
  codec.optional("project", query.project, "Only this project's bisections.");
  codec.optional("state", query.state, "Only bisections in this state.");
}

struct CommitList {
  std::vector<std::string> commits;
};

void describe(core::Codec& codec, CommitList& list) {
  codec.type("BisectionCommits");
  codec.required("commits", list.commits, "Their ids, oldest first.",
                 {.min_length = 1, .min_items = 2, .max_items = core::max_bisection_commits});
}

Action create(const Call& call) {
  auto request = call.body<core::BisectionRequest>();
  db::check_commits(request.commits);
  return [request = std::move(request)](db::Connection& connection) {
    const Bisection bisection =
        request.change ? db::create_bisection(connection, db::with_change(connection, request))
                       : db::create_bisection(connection, request);
    Response response = json_response(bisection, 201);
    response.headers["location"] = std::format("/api/v1/bisections/{}", bisection.id);
    return response;
  };
}

Action list(const Call& call) {
  const auto query = call.query<ListQuery>();
  auto found = call.database.read([&](db::Connection& connection) {
    return db::list_bisections(connection,
                               {query.project, query.state, query.cursor, query.rows_to_read()});
  });
  return json_response(
      query.page_of(std::move(found), [](const Bisection& bisection) { return bisection.id; }));
}

Action get(const Call& call) {
  return json_response(call.database.read(
      [&](db::Connection& connection) { return db::load_whole_bisection(connection, call.id()); }));
}

Action commits(const Call& call) {
  return json_response(CommitList{call.database.read([&](db::Connection& connection) {
    return db::load_bisection_commits(connection, call.id());
  })});
}

Action fill_in(const Call& call) {
  auto list = call.body<CommitList>();
  db::check_commits(list.commits);
  return [id = call.id(), list = std::move(list)](db::Connection& connection) {
    return json_response(db::fill_in_commits(connection, id, list.commits));
  };
}

Action observe(const Call& call) {
  return
      [id = call.id(), observation = call.body<core::Observation>()](db::Connection& connection) {
        return json_response(db::observe(connection, id, observation));
      };
}

Action cancel(const Call& call) {
  return [id = call.id()](db::Connection& connection) {
    return json_response(db::cancel_bisection(connection, id));
  };
}

}  // namespace

Routes bisection_routes() {
  using core::visit_example;
  const Shape state = visit_example<Bisection>;
  Routes routes{
      {"POST", "/api/v1/bisections", "createBisection",
       "Start a search for the commit that brought a change.", create, nullptr,
       visit_example<core::BisectionRequest>, state, 201},
      {"GET", "/api/v1/bisections", "listBisections", "List bisections, newest first.", list,
       visit_example<ListQuery>, nullptr, visit_example<core::Page<Bisection>>},
      {"GET", "/api/v1/bisections/{id}", "getBisection", "Get a bisection with its observations.",
       get, nullptr, nullptr, state},
      {"GET", "/api/v1/bisections/{id}/commits", "getBisectionCommits",
       "Get the commits that a bisection's indexes refer to.", commits, nullptr, nullptr,
       visit_example<CommitList>},
      {"PUT", "/api/v1/bisections/{id}/commits", "setBisectionCommits",
       "Before the first observation, give all the commits: the daemon knows only measured ones.",
       fill_in, nullptr, visit_example<CommitList>, state},
      {"POST", "/api/v1/bisections/{id}/observations", "addObservation",
       "Report on one commit. The reply is the new state.", observe, nullptr,
       visit_example<core::Observation>, state},
      {"POST", "/api/v1/bisections/{id}/cancel", "cancelBisection", "End a running bisection.",
       cancel, nullptr, nullptr, state},
  };
  for (Route& route : routes) {
    if (route.method != "GET") route.access = Access::submit;
  }
  return routes;
}

}  // namespace vkdyno::api
