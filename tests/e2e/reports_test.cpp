#include <format>

#include "tests/e2e/harness/daemon.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

TEST_CASE("files of numbers are compared with no daemon") {
  const Sandbox sandbox;
  sandbox.write("before.txt", "9\n11\n10\n");
  sandbox.write("after.txt",
                "\xEF\xBB\xBF"
                "17\r\n19\r\n21\r\n23\r\n");
  sandbox.write("a.csv", "run;ms\n1;9\n2;11\n3;10\n");
  sandbox.write("b.csv", "run;ms\n1;17\n2;19\n3;21\n4;23\n");

  const auto plain = sandbox.vkdyno({"compare", "before.txt", "after.txt"});
  CHECK(plain.status == 0);
  CHECK(contains(plain.out, "\t10 +/- 4.11895\n"));
  CHECK(
      contains(sandbox.vkdyno({"compare", "-c", "99", "-C", "2", "-d", ";", "a.csv", "b.csv"}).out,
               "at 99.0% confidence\n\t10 +/- 6.45959\n"));
  const Arguments verdict{"compare", "before.txt", "after.txt", "--alpha", "5%", "--better"};
  for (const auto& [way, status] : {std::pair{"lower", 1}, std::pair{"higher", 0}}) {
    Arguments arguments = verdict;
    arguments.emplace_back(way);
    CHECK(sandbox.vkdyno(arguments).status == status);
  }
  CHECK(contains(sandbox.vkdyno({"compare", "before.txt", "after.txt", "--format", "table"}).out,
                 "+100%"));

  const auto missing = sandbox.vkdyno({"compare", "before.txt", "aftr.txt"});
  CHECK(missing.status == 2);
  CHECK(contains(missing.err, "aftr.txt"));
  CHECK(contains(sandbox.vkdyno({"compare", "a.csv", "b.csv"}).err, "a.csv:2:"));
  CHECK(sandbox.vkdyno({"compare", "-c", "0.95", "before.txt", "after.txt"}).status == 2);
}

TEST_CASE("stored and saved results give the same report in every format") {
  Daemon daemon({"--no-worker"});
  for (const int ms : {100, 110}) {
    daemon
        .post("results", std::format(R"({{"device": "rig", "commit": "c{0}", "results": [
      {{"benchmark": "blur", "metric": "time", "unit": "ms", "better": "lower",
        "rounds": [{0}.1, {0}.2, {0}.3, {0}.2]}}]}})",
                                     ms))
        .successful_body();
  }
  daemon.write("saved.json", daemon.vkdyno({"compare", "c100", "c110", "--json"}).out);
  for (const std::string format : {"table", "markdown", "ministat", "shader-db", "commit"}) {
    CAPTURE(format);
    const std::string text =
        daemon.get("compare?base=c100&head=c110&format=" + format).successful_body();
    CHECK(daemon.vkdyno({"compare", "c100", "c110", "--format", format}).out == text);
    const auto again = daemon.vkdyno({"compare", "saved.json", "--format", format});
    CHECK(again.out == text);
    CHECK(again.status == 1);
  }

  daemon.write("base.json", daemon.vkdyno({"jobs", "1", "--json"}).out);
  daemon.write("head.json", daemon.vkdyno({"jobs", "2", "--json"}).out);
  daemon.stop();
  const std::string difference = "Difference at 95.0% confidence\n\t10 +/- ";
  CHECK(contains(daemon.vkdyno({"compare", "saved.json", "--format", "ministat"}).out, difference));
  const auto jobs = daemon.vkdyno({"compare", "base.json", "head.json", "--format", "ministat"});
  CHECK(jobs.status == 1);
  CHECK(contains(jobs.out, difference));
  CHECK(daemon.vkdyno({"compare", "base.json", "head.json", "--threshold", "20%"}).status == 0);
  CHECK(contains(daemon.vkdyno({"compare", "base.json"}).err, "give a second job"));
  CHECK(
      contains(daemon.vkdyno({"compare", "base.json", "saved.json"}).err, "a comparison already"));
}

}  // namespace vkdyno::test
