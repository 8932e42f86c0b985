#include "tests/e2e/harness/history.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

TEST_CASE("`git bisect run` finds the commit with compare, past one that gives no numbers") {
  Sandbox sandbox;
  const auto ids = make_history(sandbox, 8, [](int commit) {
    return Files{{"times", commit < 6 ? "10\n10.01\n9.99\n10\n" : "12\n12.01\n11.99\n12\n"},
                 {"build", commit == 3 ? "rm -f new.txt" : "cp times new.txt"}};
  });
  sandbox.write("old.txt", "10\n10.01\n9.99\n10\n");
  sandbox.git({"bisect", "start", ids.back(), ids.front()});
  sandbox.git({"bisect", "run", "sh", "-c",
               "sh build; \"$0\" compare old.txt new.txt --better lower --git-bisect",
               build_dir() / "vkdyno"});
  CHECK(sandbox.git({"rev-parse", "refs/bisect/bad"}) == ids[6]);
  CHECK(contains(sandbox.git({"bisect", "log"}), "git bisect skip " + ids[3]));
}

TEST_CASE("--git-bisect skips what is unsettled or broken, and stops git for any other trouble") {
  Sandbox sandbox;
  const auto status = [&](Arguments arguments) {
    arguments.emplace_back("--git-bisect");
    return sandbox.vkdyno(std::move(arguments)).status;
  };
  sandbox.write("a.txt", "10\n14\n7\n");
  CHECK(status({"compare", "a.txt", "a.txt", "--better", "lower"}) == 125);
  CHECK(status({"compare", "a.txt", "a.txt"}) == 128);
  CHECK(status({"compare", "none.txt", "a.txt", "--better", "lower"}) == 128);
  CHECK(status({"compare", "a.txt", "a.txt", "--no-such-option"}) == 128);

  sandbox.write("good.comp", R"(#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Data { uint data[]; };
    void main() { data[gl_GlobalInvocationID.x] += 1; })");
  sandbox.write("broken.comp", "#version 450\noops");
  const auto ab = [&](const std::string& base, const std::string& head) {
    return status({"ab", base, head, "--invocations", "4096", "--rounds", "2"});
  };
  CHECK(ab("good.comp", "broken.comp") == 125);
  CHECK(ab("good.comp", "missing.comp") == 125);
  CHECK(ab("broken.comp", "good.comp") == 128);
  CHECK(status({"ab", "system", "no-such-driver/", "alu/fma"}) == 125);
}

}  // namespace vkdyno::test
