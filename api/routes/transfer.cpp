// Results in and out, in other tools' formats.
#include "api/routes/routes.hpp"
#include "api/storing.hpp"
#include "api/transfer/export.hpp"
#include "api/transfer/import.hpp"
#include "db/history.hpp"
#include "db/jobs.hpp"
#include "db/runs.hpp"
#include "db/series_search.hpp"

namespace vkdyno::api {
namespace {

constexpr std::string_view csv_type = "text/csv; charset=utf-8";
constexpr std::string_view jsonl_type = "application/jsonl";

struct ExportQuery {
  db::SeriesFilter series;
  db::RunFilter runs;
  ExportFormat format = ExportFormat::csv;
};

void describe(core::Codec& codec, ExportQuery& query) {
  codec.type({});
  describe(codec, query.series);
  codec.optional("from", query.runs.from, "Only jobs that ended at this time or later.");
  codec.optional("to", query.runs.to, "Only jobs that ended at this time or earlier.");
  codec.optional("aside", query.runs.with_aside,
                 "Include dirty trees, paired jobs and bisections.");
  codec.optional("format", query.format, "CSV, or one JSON object a line.");
  if (codec.reading()) query.runs.project = query.series.project;
}

/// Gives the rows a few jobs at a time, each time from a fresh snapshot: one held open for a slow
/// client would keep SQLite from ever emptying its log.
class Exporter {
 public:
  Exporter(db::Database& database, ExportQuery query)
      : database_(&database), query_(std::move(query)) {}

  bool operator()(std::string& out) {
    constexpr std::size_t results_at_a_time = 2000;
    return database_->read([&](db::Connection& connection) {
      const bool narrows = query_.series.narrows();
      if (narrows) find_new_series(connection);
      for (std::size_t seen = 0; seen < results_at_a_time; ++seen) {
        const auto run = db::next_run(connection, query_.runs, last_job_);
        if (!run) return false;
        last_job_ = run->job;
        const std::vector<std::int64_t>& only = series_by_device_[run->device];
        if (narrows && only.empty()) continue;
        core::Job job = db::load_job(connection, run->job, db::Detail::summary);
        job.results = db::load_results(connection, run->job, false, only);
        seen += job.results.size();
        export_rows(out, query_.format, job, run->aside);
      }
      return true;
    });
  }

 private:
  void find_new_series(db::Connection& connection) {
    for (const auto& [series, device] : db::find_series(connection, query_.series, last_series_)) {
      series_by_device_[device].push_back(series);
      last_series_ = series;
    }
  }

  db::Database* database_;
  ExportQuery query_;
  std::int64_t last_job_ = 0;
  std::int64_t last_series_ = 0;
  std::map<std::int64_t, std::vector<std::int64_t>> series_by_device_;
};

Action export_results(const Call& call) {
  const auto query = call.query<ExportQuery>();
  Response response{
      .content_type = std::string(query.format == ExportFormat::csv ? csv_type : jsonl_type),
      .body = export_header(query.format)};
  response.headers["content-disposition"] =
      std::format("attachment; filename=vkdyno.{}", core::name_of(query.format));
  // The first part is made now, so that a bad filter gets an error rather than a broken reply.
  if (Exporter more(call.database, query); more(response.body)) response.more = more;
  return response;
}

Action import_results(const Call& call) {
  const auto import =
      std::make_shared<Import>(read_import(call.request.body, call.query<ImportOptions>()));
  return storing(import->take_reports(), [import](std::size_t report, const core::Error& error) {
    return import->located(report, error);
  });
}

}  // namespace

Routes transfer_routes() {
  return {
      {.method = "POST",
       .path = "/api/v1/import",
       .name = "importResults",
       .summary =
           "Store a file of Google Benchmark JSON, Bencher Metric Format or CSV, all or nothing.",
       .handler = import_results,
       .query = core::visit_example<ImportOptions>,
       .reply = core::visit_example<core::Receipt>,
       .status = 201,
       .access = Access::submit,
       .body_types = {json_type, csv_type}},
      {.method = "GET",
       .path = "/api/v1/export",
       .name = "exportResults",
       .summary = "Stream results as CSV or JSON Lines, a row for each.",
       .handler = export_results,
       .query = core::visit_example<ExportQuery>,
       .other_reply_types = {csv_type, jsonl_type}},
  };
}

}  // namespace vkdyno::api
