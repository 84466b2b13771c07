#include "profile/selection.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace joules::profile {
namespace {

// Takes the tasks that none of the words name out of the narrowing.
void keep_named(const std::string& noun, const std::vector<std::string>& words,
                const std::function<std::pair<int, std::string>(std::size_t task)>& identify,
                Narrowing& narrowing) {
  if (words.empty()) return;
  std::vector<bool> is_named(narrowing.has_task.size());
  std::vector<std::string> titles;
  for (const std::string& word : words) {
    std::string title;
    for (std::size_t task = 0; task < is_named.size(); ++task) {
      const auto [id, name] = identify(task);
      if (!narrowing.has_task[task] || (name != word && (id == 0 || std::to_string(id) != word))) continue;
      is_named[task] = true;
      title = name == word ? text::quoted(name) : word + " (" + name + ")";
    }
    if (title.empty()) {
      throw Error("there is no " + noun + " " + text::quoted(word) +
                  (narrowing.title.empty() ? "" : " in " + narrowing.title) + "; `--by " + noun +
                  "` lists their ids and names");
    }
    titles.push_back(title);
  }
  narrowing.has_task = is_named;
  narrowing.title =
      noun + " " + text::join(titles, ", ") + (narrowing.title.empty() ? "" : " of " + narrowing.title);
}

}  // namespace

void narrow(Recording& recording, const Selection& selection, const WindowFeed& feed) {
  const TaskTable& tasks = recording.tasks;
  Narrowing narrowing{std::vector<bool>(tasks.threads.size(), true)};
  const auto process_of = [&](std::size_t task) {
    const Process& process = tasks.processes[tasks.threads[task].process];
    return std::pair(process.pid, process.name);
  };
  const auto thread_of = [&](std::size_t task) {
    return std::pair(tasks.threads[task].tid, tasks.threads[task].name);
  };
  keep_named("process", selection.processes, process_of, narrowing);
  keep_named("thread", selection.threads, thread_of, narrowing);
  narrowing.doubt = add_up(recording, replay(recording, feed).by_task, narrowing.has_task);
  recording.narrowing = std::move(narrowing);
  recording.run.other_processes.clear();
  recording.set_ledger(replay(recording, feed));
}

}  // namespace joules::profile
