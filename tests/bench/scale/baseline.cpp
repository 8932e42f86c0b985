#include "tests/bench/scale/baseline.hpp"

#include <numeric>

#include "tests/bench/bench.hpp"

namespace vkdyno::bench {

Baseline::Baseline(const Shape& shape) : shape_(shape) {
  database_.execute(R"(
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -256000;
    CREATE TABLE flat (series, position, time, value, low, high, job);
    CREATE INDEX covering ON flat (series, position, time, value, low, high, job);)");
  const auto insert = database_.prepare("INSERT INTO flat VALUES (?, ?, ?, ?, ?, ?, ?)");
  const double seconds = seconds_of([&] {
    database_.execute("BEGIN");
    for (int position = 0; position < shape.commits; ++position) {
      for (int series = 0; series < shape.series(); ++series) {
        const int device = series / shape.benchmarks;
        const auto rounds = rounds_at(device, series % shape.benchmarks, position);
        const double value = std::reduce(rounds.begin(), rounds.end()) / std::ssize(rounds);
        sqlite3_bind_int(insert.get(), 1, series);
        sqlite3_bind_int(insert.get(), 2, position);
        sqlite3_bind_int64(insert.get(), 3, seconds_at(position));
        sqlite3_bind_double(insert.get(), 4, value);
        sqlite3_bind_double(insert.get(), 5, value * 0.997);
        sqlite3_bind_double(insert.get(), 6, value * 1.003);
        sqlite3_bind_int(insert.get(), 7, position * shape.devices + device);
        database_.step(insert);
      }
    }
    database_.execute("COMMIT");
  });
  insert_rate_ = static_cast<double>(shape.results()) / seconds;
}

Timed Baseline::trend() {
  const auto query = database_.prepare(R"(
    SELECT json_group_array(json_object(
      'commit', printf('%040x', position), 'time', strftime('%FT%TZ', time, 'unixepoch'),
      'value', value, 'low', low, 'high', high, 'job', job))
    FROM (SELECT * FROM flat WHERE series = 0 ORDER BY position))");
  Timed timed;
  timed.seconds = seconds_of([&] {
    while (database_.step(query)) {
      timed.output = reinterpret_cast<const char*>(sqlite3_column_text(query.get(), 0));
    }
  });
  return timed;
}

Timed Baseline::recent_values() {
  const auto query =
      database_.prepare("SELECT value FROM flat WHERE series = ? ORDER BY position DESC LIMIT 100");
  double sum = 0;
  const double seconds = seconds_of([&] {
    database_.execute("BEGIN");
    for (int series = 0; series < shape_.series(); ++series) {
      if (series % shape_.benchmarks >= alu_benchmarks) continue;
      sqlite3_bind_int(query.get(), 1, series);
      while (database_.step(query)) sum += sqlite3_column_double(query.get(), 0);
    }
    database_.execute("COMMIT");
  });
  return {seconds, std::to_string(sum)};
}

}  // namespace vkdyno::bench
