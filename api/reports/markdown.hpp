// Users' text in Markdown and in chat. Backslashes would not do: GitHub and GitLab find mentions,
// references and links after they have undone those, everywhere but in code.
#pragma once

#include <string>
#include <string_view>

namespace vkdyno::api {

/// A code span on one line, cut at 200 characters. Empty text stays empty.
std::string markdown_code(std::string_view text);

/// Likewise for a table's cell, which a bare `|` would end even inside code.
std::string markdown_cell(std::string_view text);

/// A code block that Slack, Mattermost and their like show as it is, and that mentions nobody.
std::string chat_block(std::string_view text);

}  // namespace vkdyno::api
