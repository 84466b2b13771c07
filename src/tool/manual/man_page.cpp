#include "manual/manual.hpp"
#include "text/strings.hpp"

namespace joules::manual {
namespace {

constexpr std::string_view man_description = R"(.SH DESCRIPTION
Joules reads the energy counters of the CPU, DRAM and GPUs. Where it can read none, it gives an estimate from CPU load.
Intel and AMD processors call their counters RAPL, and Linux offers them through powercap and perf.
NVIDIA GPUs are read through NVML, a library in their driver.
.B joules doctor
shows what can be read on this machine, and how to get access to the rest.
.PP
A domain is a part of the machine with a counter of its own, such as package\-0 (the processor in the first socket) or dram\-0 (its memory).
A counter covers everything that runs on that part, so the energy of one program or function is a computed share of it.
A time share is a share that follows CPU time, because the power of that code is not known.
.PP
Every number has a quality:
.BR measured ", " incomplete " (a lower bound), " estimated ", " unresolved " (too short for its counter) or " unavailable .
.PP
.B run
and
.B profile
leave the command's standard streams and exit status alone, and report on standard error.
)";

constexpr std::string_view man_ending = R"(.SH ENVIRONMENT
.TP
.B JOULES_SOURCES
Comma-separated sources to use, by the names that \fBjoules doctor\fR prints.
.TP
.B JOULES_POWER_FILE
A file or FIFO in which a host or another tool publishes power.
.TP
.BR JOULES_POWER_COLUMNS ", " JOULES_POWER_EXTENT
The columns of that file to add up, and what they cover: machine, cpu, cpu+dram or gpu.
.TP
.B JOULES_HWMON
Comma-separated hwmon files (Linux's hardware sensors) to read, each as EXTENT=FILE, with machine, cpu, dram, gpu or part.
.TP
.B JOULES_CUPTI
CUDA's tracing library, the libcupti.so that \fB\-\-gpu\-kernels\fR is to use, in place of the one that it would find.
.TP
.BR JOULES_TDP ", " JOULES_CALIBRATION
The processor's rated power (TDP) in watts per socket, or a file from \fBjoules calibrate\fR, for the estimate.
.TP
.B JOULES_ROOT
The folder that holds \fIsys/\fR, for containers.
.TP
.B JOULES_WORK
Set for the command: a file in which it may write how many units of work it did.
.TP
.B JOULES_RUN
Set by \fBcompare\fR for its commands and steps: the run's number, from 1, or 0 outside the runs that count.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
The command's own, or 128 + N after signal N; 1 if \fBcompare \-\-fail\-above\fR found a regression or failed runs; 125 if Joules
itself failed; 126 if the command cannot be run; 127 if it was not found.
.SH SEE ALSO
The manual in \fIshare/doc/joules\fR.
)";

// One line of text. \& keeps a leading dot from being a request.
std::string roff(std::string_view line) {
  std::string result = "\\&";
  for (const char c : line) {
    if (c == '\\') {
      result += "\\e";
    } else if (c == '\'') {
      result += "\\(aq";
    } else if (c == '`') {
      result += "\\(ga";
    } else {
      result += escaped({&c, 1}, "-");
    }
  }
  return result;
}

std::string man_entry(const std::string& term, std::string_view help) {
  return ".TP\n" + term + "\n" + roff(help) + "\n";
}

std::string man_usage(const cli::Command& command) {
  const cli::Operands& operands = command.operands;
  return "\\fBjoules " + command.name + "\\fR [\\fIFLAGS\\fR]" + (operands.is_command_line ? " \\-\\-" : "") +
         (operands.name.empty() ? "" : " \\fI" + operands.name + "\\fR...");
}

std::string man_section(const cli::Command& command) {
  std::string section = ".SS joules " + command.name + "\n" + roff(command.summary) + ".\n";
  if (!command.operands.name.empty())
    section += man_entry("\\fI" + command.operands.name + "\\fR", command.operands.help);
  for (const cli::Flag& flag : command.flags) {
    std::string term;
    for (const std::string_view name : text::split(flag.names, ','))
      term += (term.empty() ? "\\fB" : ", \\fB") + roff(name) + "\\fR";
    section += man_entry(term + (flag.value_name.empty() ? "" : " \\fI" + roff(flag.value_name) + "\\fR"),
                         flag.help);
  }
  if (command.examples.empty()) return section;
  section += ".PP\n.nf\n";
  for (const std::string_view line : text::split(command.examples, '\n')) section += roff(line) + "\n";
  return section + ".fi\n";
}

}  // namespace

std::string man_page(const Commands& commands) {
  std::string page = ".TH JOULES 1 \"\" \"joules " JOULES_VERSION
                     "\"\n.nh\n.ad l\n.SH NAME\n"
                     "joules \\- measure, profile and compare the energy of programs\n.SH SYNOPSIS\n.nf\n";
  for (const cli::Command& command : commands) page += man_usage(command) + "\n";
  page += ".fi\n" + std::string(man_description) + ".SH COMMANDS\n";
  for (const cli::Command& command : commands) page += man_section(command);
  return page + std::string(man_ending);
}

}  // namespace joules::manual
