#include "db/series.hpp"

#include <format>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "db/devices.hpp"
#include "db/projects.hpp"

namespace vkdyno::db {
namespace {

const std::string select_series = R"(
  SELECT series.id, projects.name, devices.name, host, device_id, variant, benchmark, metric, unit,
         better, params
  FROM series CROSS JOIN projects ON projects.id = project_id
              CROSS JOIN devices ON devices.id = device_id )";

core::Series series_at(const Statement& row) {
  core::Series series;
  std::string_view params;
  row.into(series.id, series.project, series.device, series.host, series.device_id, series.variant,
           series.benchmark, series.metric, series.unit, series.better, params);
  if (params != "{}") series.params = row.json<core::Params>(10);
  return series;
}

}  // namespace

void describe(core::Codec& codec, SeriesFilter& filter) {
  codec.type({});
  codec.sparse("project", filter.project, "A project's name.");
  codec.sparse("device", filter.device,
               "A device's id, key, name or host, a glob, or part of a name.");
  codec.sparse("benchmark", filter.benchmark,
               "A name or a glob, with optional parameters: `alu/*{type=f32}`.",
               {.max_length = 4096});
  codec.sparse("metric", filter.metric, "A metric's name.");
  codec.sparse("variant", filter.variant, "A variant's name.");
}

core::Series load_series(Connection& connection, std::int64_t id) {
  static const std::string sql = select_series + "WHERE series.id = ?";
  auto row = connection.query(sql, id);
  if (row.step()) return series_at(row);
  throw core::Error(core::ErrorKind::not_found, std::format("there is no series {}", id));
}

std::vector<core::Series> list_series(Connection& connection, const SeriesFilter& filter,
                                      std::int64_t after, int limit) {
  const auto project = find_project(connection, filter.project);
  if (!project && !filter.project.empty()) return {};
  auto rows = project ? connection.query(
                            select_series + "WHERE project_id = ? AND series.id > ? ORDER BY 1",
                            project->id, after)
                      : connection.query(select_series + "WHERE series.id > ? ORDER BY 1", after);
  const SeriesMatcher matches(connection, filter);
  std::vector<core::Series> found;
  while (std::ssize(found) < limit && rows.step()) {
    if (core::Series series = series_at(rows); matches(series)) found.push_back(std::move(series));
  }
  return found;
}

SeriesMatcher::SeriesMatcher(Connection& connection, const SeriesFilter& filter)
    : filter_(filter), name_(filter.benchmark) {
  if (!filter.device.empty()) {
    for (const auto& device : core::match_devices(list_devices(connection), filter.device)) {
      devices_.push_back(*device.id);
    }
  }
  const std::string_view text = filter.benchmark;
  const std::size_t brace = text.find('{');
  if (brace == std::string_view::npos || !text.ends_with('}')) return;
  name_ = core::trim(text.substr(0, brace));
  for (const auto piece : core::split(text.substr(brace + 1, text.size() - brace - 2), ',')) {
    const std::size_t equals = std::min(piece.find('='), piece.size());
    params_.emplace_back(core::trim(piece.substr(0, equals)),
                         core::trim(piece.substr(std::min(equals + 1, piece.size()))));
  }
}

bool SeriesMatcher::operator()(const core::Series& series) const {
  if (!filter_.metric.empty() && series.metric != filter_.metric) return false;
  if (!filter_.variant.empty() && series.variant != filter_.variant) return false;
  if (!filter_.device.empty() && std::ranges::count(devices_, series.device_id) == 0) return false;
  if (filter_.benchmark.empty() || series.benchmark == filter_.benchmark) return true;
  return core::glob_matches(name_, series.benchmark) &&
         std::ranges::all_of(params_, [&](const auto& wanted) {
           const auto param = series.params.find(wanted.first);
           return param != series.params.end() &&
                  core::format_scalar(param->second) == wanted.second;
         });
}

}  // namespace vkdyno::db
