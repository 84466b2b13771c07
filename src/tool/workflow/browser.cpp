#include "workflow/browser.hpp"

#include <filesystem>

#include "compare/contender.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "process/child.hpp"
#include "text/strings.hpp"

namespace joules::workflow {
namespace {

// An opener that still runs by then is the browser itself.
constexpr std::int64_t longest_opening_ns = os::second_ns;

}  // namespace

void open_in_browser(const std::string& page_path, const std::optional<process::User>& user) {
  // A relative path could start with a dash, or pass for an address.
  std::error_code ignored;
  const std::string page = os::from_path(std::filesystem::absolute(os::to_path(page_path), ignored));
  const std::string browser = os::environment("BROWSER").value_or("");
  process::Launch launch{.user = user};
  try {
    launch.arguments =
        text::trim(browser).empty() ? process::desktop_opener() : compare::split_command(browser);
    std::erase(launch.arguments, "%s");
    launch.arguments.push_back(page);
    process::Child opener(launch);
    opener.release();
    std::optional<process::ChildEnd> end;
    for (const std::int64_t deadline_ns = os::monotonic_ns() + longest_opening_ns;
         !end && os::monotonic_ns() < deadline_ns;)
      end = opener.wait_until(deadline_ns);
    if (end && end->exit_status != 0)
      throw Error(text::quoted(launch.arguments.front()) + " ended with exit status " +
                  std::to_string(end->exit_status));
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    throw Error("cannot show the page: " + std::string(cause.substr(0, cause.find("; "))) +
                "; set BROWSER, or open " + text::quoted(page) + " yourself");
  }
}

}  // namespace joules::workflow
