#include "db/series.hpp"

#include "api/paging.hpp"
#include "api/routes/routes.hpp"
#include "db/trend.hpp"

namespace vkdyno::api {
namespace {

struct SeriesQuery {
  db::SeriesFilter filter;
  Paging paging;
};

void describe(core::Codec& codec, SeriesQuery& query) {
  describe(codec, query.filter);
  describe(codec, query.paging);
}

Action list_series(const Call& call) {
  const auto query = call.query<SeriesQuery>();
  auto found = call.database.read([&](db::Connection& connection) {
    return db::list_series(connection, query.filter, query.paging.cursor.value_or(0),
                           query.paging.rows_to_read());
  });
  return json_response(
      query.paging.page_of(std::move(found), [](const core::Series& series) { return series.id; }));
}

Action get_series(const Call& call) {
  return json_response(call.database.read(
      [&](db::Connection& connection) { return db::load_series(connection, call.id()); }));
}

Action get_trend(const Call& call) {
  const auto query = call.query<core::TrendQuery>();
  return json_response(call.database.read(
      [&](db::Connection& connection) { return db::load_trend(connection, call.id(), query); }));
}

}  // namespace

Routes series_routes() {
  return {
      {.method = "GET",
       .path = "/api/v1/series",
       .name = "listSeries",
       .summary = "Find series.",
       .handler = list_series,
       .query = core::visit_example<SeriesQuery>,
       .reply = core::visit_example<core::Page<core::Series>>},
      {.method = "GET",
       .path = "/api/v1/series/{id}",
       .name = "getSeries",
       .summary = "Get a series.",
       .handler = get_series,
       .reply = core::visit_example<core::Series>},
      {.method = "GET",
       .path = "/api/v1/series/{id}/trend",
       .name = "getTrend",
       .summary = "Get a series' values in commit order.",
       .handler = get_trend,
       .query = core::visit_example<core::TrendQuery>,
       .reply = core::visit_example<core::Trend>},
  };
}

}  // namespace vkdyno::api
