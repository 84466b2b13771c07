#include "unwind/generated_code.hpp"

#include <algorithm>
#include <utility>

#include "text/cpp_name.hpp"
#include "text/strings.hpp"

namespace joules::unwind {
namespace {

using symbols::Language;

constexpr std::size_t most_placeholders = 50'000;

Role role_of(const symbols::GeneratedName& name) {
  if (name.language == Language::python) return Role::python_trampoline;
  // HotSpot's, which only pass a call on.
  return text::starts_with_any(name.name, {"vtable ", "itable ", "I2C/C2I"}) ? Role::stub : Role::ordinary;
}

}  // namespace

GeneratedCode::Process& GeneratedCode::current(const std::shared_ptr<ProcessImage>& image) {
  Process& process = processes_[image];
  if (std::exchange(process.round, round_) != round_) process.code.read(*image);
  return process;
}

const GeneratedCode::Entry& GeneratedCode::add_entry(symbols::GeneratedName name, Role role,
                                                     bool is_placeholder) {
  Entry& entry = entries_.emplace_back();
  entry.file = std::move(name.file);
  entry.function = {.name = std::move(name.name),
                    .module = symbols::generated_module,
                    .file = entry.file,
                    .line = name.line,
                    .is_application = name.is_application,
                    .is_local = !entry.file.empty(),
                    .is_placeholder = is_placeholder};
  entry.point = {
      .location = {{&entry.function}}, .is_generated = true, .role = role, .language = name.language};
  if (role == Role::python_trampoline) {
    entry.edge = entry.point;
    entry.edge.rule = FrameRule::at_function_entry();
  }
  return entry;
}

const GeneratedCode::Entry& GeneratedCode::named(const std::string& text, Language language) {
  const Entry*& entry = named_[language][text];
  if (entry != nullptr) return *entry;
  symbols::GeneratedName name = symbols::parse_generated_name(text, language != Language::native);
  if (name.language == Language::native) name.language = language;
  const Role role = role_of(name);
  return *(entry = &add_entry(std::move(name), role, false));
}

const CodePoint* GeneratedCode::find_named(const std::shared_ptr<ProcessImage>& image, std::uint64_t address,
                                           std::int64_t time_ns) {
  for (const std::shared_ptr<ProcessImage>* owner = &image; *owner; owner = &(*owner)->parent()) {
    const symbols::CodeMap::Code* code = current(*owner).code.find(address, time_ns);
    if (code == nullptr) continue;
    const Entry& entry = named(*code->name, (*owner)->language());
    const bool is_edge = entry.edge.rule && (address == code->start || address + 1 == code->end);
    return is_edge ? &entry.edge : &entry.point;
  }
  return nullptr;
}

const CodePoint& GeneratedCode::at(const std::shared_ptr<ProcessImage>& image, std::uint64_t address,
                                   std::int64_t time_ns) {
  Process& process = current(image);
  process.was_sampled = true;
  if (const CodePoint* point = find_named(image, address, time_ns)) return *point;
  if (const auto known = process.placeholders.find(address); known != process.placeholders.end())
    return known->second->point;
  if (asks_jvms_ && process.code.ask_jvm(*image, true)) {
    if (const CodePoint* point = find_named(image, address, time_ns)) return *point;
  }
  const bool has_room = ++placeholder_count_ <= most_placeholders;
  const Entry*& entry = has_room ? process.placeholders[address] : nameless_[image->language()];
  if (entry == nullptr)
    entry = &add_entry({.name = text::unknown_name, .language = image->language()}, Role::ordinary, has_room);
  return entry->point;
}

std::vector<symbols::LateName> GeneratedCode::take_late_names(std::int64_t time_ns, bool is_last) {
  expect_news();
  std::vector<symbols::LateName> names;
  std::vector<std::shared_ptr<ProcessImage>> ended;
  for (auto& [image, process] : processes_) {
    // A process that has ended before its files are read has written all that it will.
    if (image->has_ended() && !process.was_sampled) ended.push_back(image);
    const bool lacks_names = !process.placeholders.empty();
    if (is_last) process.code.forget_last_request();
    if ((std::exchange(process.was_sampled, false) && !is_last) || lacks_names) {
      if (asks_jvms_) process.code.ask_jvm(*image, lacks_names);
    }
    std::erase_if(process.placeholders, [&, &owner = image](const auto& placeholder) {
      const CodePoint* point = find_named(owner, placeholder.first, time_ns);
      if (point != nullptr)
        names.emplace_back(&placeholder.second->function, point->location.front().function);
      return point != nullptr;
    });
    if (!process.placeholders.empty() && !process.code.fault().empty()) fault_ = process.code.fault();
  }
  // The next process of that number writes to the same files. A parent stays while a child may run its code.
  for (const std::shared_ptr<ProcessImage>& image : ended) {
    const auto is_child = [&](const auto& other) { return other.first->parent() == image; };
    if (std::none_of(processes_.begin(), processes_.end(), is_child)) processes_.erase(image);
  }
  return names;
}

}  // namespace joules::unwind
