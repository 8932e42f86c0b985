#include "api/metrics.hpp"

#include <format>

namespace vkdyno::api {

void Exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  name_ = name;
  text_ += std::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

void Exposition::sample(double value, std::string_view labels, std::string_view suffix) {
  text_ += labels.empty() ? std::format("{}{} {}\n", name_, suffix, value)
                          : std::format("{}{}{{{}}} {}\n", name_, suffix, labels, value);
}

void Exposition::gauge(std::string_view name, std::string_view help, double value) {
  family(name, "gauge", help);
  sample(value);
}

void Metrics::count_request(std::string_view route, int status, core::Seconds time) {
  const std::scoped_lock guard(mutex_);
  Requests& requests = requests_[route.empty() ? "none" : route];
  ++requests.by_status[status];
  ++requests.count;
  requests.seconds += time.count();
  for (std::size_t i = 0; i < bucket_ends.size(); ++i) {
    if (time.count() <= bucket_ends.at(i)) ++requests.buckets.at(i);
  }
}

void Metrics::count_event(const core::Event& event) {
  if (event.kind != core::EventKind::job || !core::has_ended(*event.state)) return;
  const std::scoped_lock guard(mutex_);
  ++ended_[*event.state];
}

void Metrics::write(Exposition& out) const {
  const std::scoped_lock guard(mutex_);
  out.gauge("process_start_time_seconds", "When the daemon started.",
            core::Seconds(started_.time_since_epoch()).count());

  out.family("vkdyno_jobs_ended_total", "counter", "Jobs that have ended, reports included.");
  for (const auto& [state, count] : ended_) {
    out.sample(count, std::format(R"(state="{}")", core::name_of(state)));
  }

  out.family("vkdyno_http_requests_total", "counter", "Requests that were answered.");
  for (const auto& [route, requests] : requests_) {
    for (const auto& [status, count] : requests.by_status) {
      out.sample(count, std::format(R"(route="{}",status="{}")", route, status));
    }
  }

  out.family("vkdyno_http_request_duration_seconds", "histogram",
             "Time to make a reply, without any wait that the client asked for.");
  for (const auto& [route, requests] : requests_) {
    const std::string label = std::format(R"(route="{}")", route);
    for (std::size_t i = 0; i < bucket_ends.size(); ++i) {
      out.sample(requests.buckets.at(i), std::format(R"({},le="{}")", label, bucket_ends.at(i)),
                 "_bucket");
    }
    out.sample(requests.count, label + R"(,le="+Inf")", "_bucket");
    out.sample(requests.seconds, label, "_sum");
    out.sample(requests.count, label, "_count");
  }
}

}  // namespace vkdyno::api
