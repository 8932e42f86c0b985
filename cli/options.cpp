#include "cli/options.hpp"

#include <format>
#include <memory>

#include <CLI/CLI.hpp>

#include "core/text.hpp"

namespace vkdyno::cli {
namespace {

CLI::Option* add_value(CLI::App& app, const Options::Option& option) {
  const auto store = [&option](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) option.store(text);
    } catch (const core::Error& error) {
      throw core::field_error(option.name, error.what());
    }
    return true;
  };
  CLI::Option* added = app.add_option(option.name, store, option.help);
  added->type_name(option.value_name);
  if (option.repeats) {
    // A named option takes one value each time, so that it never swallows an argument.
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
  }
  if (!option.variable.empty()) added->envname(option.variable);
  return added;
}

std::vector<std::string> long_names(const CLI::App& app, const std::string& prefix) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back(prefix + name);
  }
  return names;
}

core::Error unknown(std::string_view kind, std::string_view name,
                    const std::vector<std::string>& names) {
  return usage_error(
      core::unknown_name(kind, name, std::vector<std::string_view>(names.begin(), names.end())));
}

void refuse_leftovers(const CLI::App& app) {
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (!extra.starts_with('-')) throw usage_error("unexpected argument " + core::in_quotes(extra));
    throw unknown("option", extra.substr(0, extra.find('=')), long_names(app, "--"));
  }
}

/// TOML, where every key must be an option's name, with `_` allowed for `-`.
class ConfigFile : public CLI::ConfigTOML {
 public:
  explicit ConfigFile(std::vector<std::string> names) : names_(std::move(names)) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    std::string text{std::istreambuf_iterator<char>(input), {}};
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.find('\0') != std::string::npos) throw usage_error("--config: must be UTF-8 text");
    std::istringstream lines(text);
    std::vector<CLI::ConfigItem> items = CLI::ConfigTOML::from_config(lines);
    for (CLI::ConfigItem& item : items) {
      if (!item.parents.empty()) {
        throw usage_error("--config: settings belong at the top level, not under " +
                          core::in_quotes(item.parents.front()));
      }
      std::ranges::replace(item.name, '_', '-');
      if (std::ranges::find(names_, item.name) == names_.end()) {
        throw unknown("setting", item.name, names_);
      }
    }
    return items;
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace

Options::Option& Options::Option::required() {
  is_required = true;
  return *this;
}

Options::Option& Options::Option::environment(std::string variable_name) {
  variable = std::move(variable_name);
  return *this;
}

Options::Option& Options::Option::excludes(std::string other_name) {
  excluded.push_back(std::move(other_name));
  return *this;
}

Options::Options(std::string_view command, std::string_view summary,
                 std::vector<std::string> arguments)
    : command_(std::format("vkdyno {}", command)),
      summary_(summary),
      arguments_(std::move(arguments)) {}

Options::Option& Options::flag(std::string name, bool& target, std::string help) {
  return options_.emplace_back(
      Option{.name = std::move(name), .help = std::move(help), .flag = &target});
}

void Options::parse() const {
  CLI::App app(summary_, command_);
  app.set_help_flag();
  app.allow_extras();
  for (const Option& option : options_) {
    CLI::Option* added =
        option.flag ? app.add_flag(option.name, *option.flag, option.help) : add_value(app, option);
    added->required(option.is_required);
  }
  for (const Option& option : options_) {
    for (const std::string& other : option.excluded) {
      app.get_option(std::string(core::split(option.name, ',').back()))->excludes(other);
    }
  }
  if (config_file_) {
    app.config_formatter(std::make_shared<ConfigFile>(long_names(app, "")));
    app.set_config("--config", "", "A TOML file of `name = value` lines for the options above")
        ->type_name("FILE");
  }
  app.set_help_flag("-h,--help", "Print this help");

  try {
    app.parse(std::vector(arguments_.rbegin(), arguments_.rend()));
  } catch (const CLI::CallForHelp&) {
    // CLI11 would reflow the footer, which ruins examples.
    throw HelpRequest(
        std::format("{}\n{}{}", core::trim(app.help()), footer_.empty() ? "" : "\n", footer_));
  } catch (const CLI::ParseError& error) {
    refuse_leftovers(app);
    throw usage_error(std::format("{}; see `{} --help`", error.what(), command_));
  }
  refuse_leftovers(app);
}

}  // namespace vkdyno::cli
