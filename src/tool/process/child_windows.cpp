#include <algorithm>
#include <array>

#include "os/system.hpp"
#include "os/windows.hpp"
#include "process/child.hpp"
#include "text/command_line.hpp"
#include "text/strings.hpp"

namespace joules::process {
namespace {

constexpr std::array program_extensions = {".com", ".exe", ".bat", ".cmd"};

// As cmd.exe does: the current folder, then PATH, and in each the extensions of programs.
std::optional<std::string> find_program_file(const std::string& name) {
  std::vector<std::string> places;
  const bool has_folder = name.find_first_of("/\\:") != std::string::npos;
  if (has_folder || ::NeedCurrentDirectoryForExePathW(L"")) places.push_back(name);
  std::string folders = has_folder ? "" : os::environment("PATH").value_or("");
  std::erase(folders, '"');
  for (const std::string_view folder : text::split(folders, ';')) {
    if (!folder.empty()) places.push_back(std::string(folder) + "\\" + name);
  }
  const auto is_file = [](const std::string& path) {
    const DWORD attributes = ::GetFileAttributesW(os::to_wide_path(path).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
  };
  for (std::string& place : places) {
    std::replace(place.begin(), place.end(), '/', '\\');
    if (text::contains(text::base_name(name), ".") && is_file(place)) return place;
    for (const char* extension : program_extensions) {
      if (is_file(place + extension)) return place + extension;
    }
  }
  return std::nullopt;
}

struct Invocation {
  std::string program_file;
  std::string command_line;
};

// cmd.exe knows no escapes: it takes off the outer quotes, and reads the rest as it stands.
std::string line_for_cmd(std::vector<std::string> words, const std::string& command) {
  std::replace(words[0].begin(), words[0].end(), '/', '\\');
  return text::join_windows_words(words) + " \"" + command + "\"";
}

Invocation invoke_batch_file(const std::string& file, std::vector<std::string> words) {
  words[0] = file;
  for (const std::string& word : words) {
    if (word.find_first_of("\"%\r\n") == std::string::npos) continue;
    throw LaunchError("cannot pass " + text::quoted(word) +
                          " to a batch file, as cmd.exe would act on its quote, percent sign or line break; "
                          "write the command for cmd.exe yourself, after `cmd /c`",
                      126);
  }
  const std::vector<std::string> shell = default_shell();
  return {shell[0], line_for_cmd(shell, text::join_windows_words(words))};
}

Invocation invoke(const std::vector<std::string>& words) {
  const std::optional<std::string> file = find_program_file(words.at(0));
  if (!file) {
    throw LaunchError("cannot run " + text::quoted(words[0]) +
                          ": there is no such program here or on PATH; check its name, and write `cmd /c` "
                          "before a command of the shell's own, such as dir",
                      127);
  }
  std::string name = text::to_lower(text::base_name(*file));
  name.erase(name.find_last_not_of(". ") + 1);  // as Windows does
  if (name.ends_with(".bat") || name.ends_with(".cmd")) return invoke_batch_file(*file, words);
  if (name == "cmd.exe" && words.size() > 2 && text::to_lower(words[words.size() - 2]) == "/c")
    return {*file, line_for_cmd({words.begin(), words.end() - 1}, words.back())};
  return {*file, text::join_windows_words(words)};
}

std::wstring environment_block(const Launch& launch) {
  std::wstring block;
  wchar_t* const inherited = ::GetEnvironmentStringsW();
  for (const wchar_t* next = inherited; next != nullptr && *next != L'\0';) {
    const std::wstring_view entry = next;
    next += entry.size() + 1;
    const std::string name = text::to_lower(os::to_utf8(entry.substr(0, entry.find(L'='))));
    const auto replaces_it = [&](const auto& variable) { return text::to_lower(variable.first) == name; };
    if (std::none_of(launch.environment.begin(), launch.environment.end(), replaces_it))
      block.append(entry).push_back(L'\0');
  }
  ::FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : launch.environment)
    block.append(os::to_wide(name + "=" + value)).push_back(L'\0');
  return block + L'\0';
}

HANDLE inheritable_stream(int descriptor, DWORD own_stream) {
  HANDLE handle = descriptor >= 0 ? os::handle_of(descriptor) : ::GetStdHandle(own_stream);
  ::SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return handle;
}

}  // namespace

Child::Child(const Launch& launch) : program_(launch.arguments.at(0)) {
  const Invocation invocation = invoke(launch.arguments);
  std::wstring command_line = os::to_wide(invocation.command_line);
  std::wstring environment = environment_block(launch);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = inheritable_stream(launch.input, STD_INPUT_HANDLE);
  startup.hStdOutput = inheritable_stream(launch.output, STD_OUTPUT_HANDLE);
  startup.hStdError = inheritable_stream(launch.error, STD_ERROR_HANDLE);
  PROCESS_INFORMATION started{};
  if (!::CreateProcessW(os::to_wide_path(invocation.program_file).c_str(), command_line.data(), nullptr,
                        nullptr, TRUE, CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, environment.data(),
                        nullptr, &startup, &started)) {
    const int error = os::last_error();
    throw LaunchError("cannot run " + text::quoted(program_) + ": " + os::describe_error(error) +
                          "; check that it is a program, and name the interpreter of a script",
                      126);
  }
  process_ = os::adopt(started.hProcess);
  channel_ = os::adopt(started.hThread);
  pid_ = static_cast<int>(started.dwProcessId);
}

Child::~Child() {
  if (channel_) ::TerminateProcess(os::handle_of(process_), own_failure_status);
}

void Child::release() {
  ::ResumeThread(os::handle_of(channel_));
  channel_ = {};
}

std::optional<ChildEnd> Child::wait_until(std::int64_t deadline_ns) {
  if (!end_) SignalScope::sleep_until(deadline_ns, process_.descriptor());
  return reap(false);
}

ChildEnd Child::wait() { return reap(true).value_or(ChildEnd{.exit_status = own_failure_status}); }

std::optional<ChildEnd> Child::reap(bool block) {
  HANDLE process = os::handle_of(process_);
  DWORD status = 0;
  if (end_ || ::WaitForSingleObject(process, block ? INFINITE : 0) != WAIT_OBJECT_0 ||
      !::GetExitCodeProcess(process, &status))
    return end_;
  // Each process hears of Ctrl-C on a new thread, and ours may come second.
  if (status == STATUS_CONTROL_C_EXIT && SignalScope::received() == 0)
    SignalScope::sleep_until(os::monotonic_ns() + 100'000'000);
  end_ = {static_cast<int>(status), os::to_seconds(os::cpu_ns_of_process(process))};
  return end_;
}

std::vector<std::string> desktop_opener() { return {"rundll32", "url.dll,FileProtocolHandler"}; }

std::vector<std::string> default_shell() {
  const std::string windows_folder = os::environment("SystemRoot").value_or("C:\\Windows");
  return {windows_folder + "\\System32\\cmd.exe", "/d", "/s", "/c"};
}

}  // namespace joules::process
