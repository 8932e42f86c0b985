#include "tests/e2e/harness/daemon.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

TEST_CASE("the harness notices a reply that breaks the OpenAPI document") {
  Daemon daemon({"--no-worker"});
  const Contract contract(daemon.get("/openapi.json").body);
  const auto check = [&](const char* target, int status, const std::string& job_fields) {
    const std::string body =
        R"({"items": [{"created_at": "2027-01-02T10:00:00Z")" + job_fields + R"(}], "next": null})";
    contract.check("GET", target, {status, {{"content-type", "application/json"}}, body});
  };
  const std::string fine = R"(, "state": "queued")";
  CHECK_NOTHROW(check("/api/v1/jobs?limit=1", 200, fine));
  CHECK_THROWS(check("/api/v1/job", 200, fine));
  CHECK_THROWS(check("/api/v1/jobs", 201, fine));
  CHECK_THROWS(check("/api/v1/jobs", 400, fine));
  CHECK_THROWS(check("/api/v1/jobs", 200, ""));
  CHECK_THROWS(check("/api/v1/jobs", 200, R"(, "state": "lost")"));
  CHECK_THROWS(check("/api/v1/jobs", 200, fine + R"(, "extra": 1)"));
  CHECK_THROWS(check("/api/v1/jobs", 200, fine + R"(, "id": 1.5)"));
  CHECK_THROWS(check("/api/v1/jobs", 200, fine + R"(, "commit": {"id": ""})"));
}

}  // namespace vkdyno::test
