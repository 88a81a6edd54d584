// Findings as a compiler would print them, on a terminal or on a page.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "report/findings/findings.hpp"
#include "report/findings/phrases.hpp"

namespace warpsim::report {
namespace {

using results::Finding;

constexpr std::size_t kMostFrames = 8;

enum class Medium : std::uint8_t { Plain, Terminal, Page };
enum class Style : std::uint8_t { Strong, Error, Warning, Note, Faint };

struct Markup {
  std::string_view terminal_code;
  std::string_view css_class;
};

constexpr std::array<Markup, 5> kMarkup = {
    {{"1", "strong"}, {"1;31", "error"}, {"1;35", "warning"}, {"1;36", "note"}, {"2", "faint"}}};

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>warpsim check</title>
<style>
  :root { color-scheme: light dark }
  body { margin: 2rem auto; max-width: 72rem; padding: 0 1rem; font-family: system-ui, sans-serif }
  pre { padding: 1rem; border: 1px solid #8885; border-radius: 6px; white-space: pre-wrap; overflow-wrap: anywhere }
  .strong, .error, .warning, .note { font-weight: bold }
  .error { color: #d33 } .warning { color: #b70 } .note { color: #28a } .faint { opacity: .7 }
</style>
<h1>warpsim check</h1>
)";

/// Empty if the file cannot be read here, or is shorter.
std::string source_line(const std::string& file, std::uint32_t number) {
  const std::vector<std::string> lines = source_lines(file);
  return number >= 1 && number <= lines.size() ? lines[number - 1] : "";
}

/// Blanks that reach to a column, whatever the terminal makes of tabs and of characters of several bytes.
std::string indent_to(std::string_view line, std::uint32_t column) {
  const std::size_t start = column != 0 ? column - 1 : line.find_first_not_of(" \t");
  std::string blanks;
  for (const char byte : line.substr(0, start)) {
    if ((byte & 0xC0) != 0x80) blanks += byte == '\t' ? '\t' : ' ';
  }
  return blanks;
}

std::string place_of(const results::FindingLocation& location) {
  if (location.line == 0) return fmt::format("PTX line {}", location.ptx_line);
  const std::string place = fmt::format("{}:{}", path_from_here(location.file).value_or(location.file), location.line);
  return location.column != 0 ? fmt::format("{}:{}", place, location.column) : place;
}

class Printer {
 public:
  explicit Printer(Medium medium) : medium_(medium) {}

  std::string take() { return std::exchange(text_, {}); }

  void print(const Finding& finding) {
    const Style severity = is_warning(finding.kind) ? Style::Warning : Style::Error;
    put(Style::Strong, (finding.locations.empty() ? "warpsim" : place_of(finding.locations.front())) + ": ");
    put(severity, fmt::format("{}: ", severity_of(finding.kind)));
    put(Style::Strong, finding.message);
    end_line(fmt::format(" [{}]", name_of(finding.kind)));

    for (const results::FindingLocation& location : finding.locations) {
      print(location, &location == &finding.locations.front() ? severity : Style::Note);
    }
    if (finding.memory) remark("memory", describe(*finding.memory));
    if (finding.count > 1) remark("seen", fmt::format("{} times; this was the first", finding.count));
    for (const results::HostTrace& trace : finding.host_traces) print(trace);
    if (!finding.help.empty()) remark("help", finding.help);
  }

  void end_line(std::string_view rest = {}) {
    put(rest);
    text_ += '\n';
  }

 private:
  void print(const results::FindingLocation& location, Style style) {
    const std::string line = source_line(location.file, location.line);
    if (line.empty()) return remark(place_of(location), describe(location));
    if (style == Style::Note) {
      put(Style::Strong, place_of(location) + ":");
      end_line();
    }
    put(Style::Faint, fmt::format("{:6} | ", location.line));
    end_line(line);
    put(Style::Faint, "       | ");
    put(indent_to(line, location.column));
    put(style, "^ ");
    end_line(describe(location));
  }

  void print(const results::HostTrace& trace) {
    if (trace.frames.empty()) return;
    put(Style::Note, "  " + trace.title + ":");
    end_line();
    for (const results::HostFrame& frame : trace.frames | std::views::take(kMostFrames)) {
      end_line("    " + describe(frame));
    }
    if (trace.frames.size() > kMostFrames) end_line(fmt::format("    and {} more", trace.frames.size() - kMostFrames));
  }

  void remark(const std::string& label, std::string_view words) {
    put(Style::Note, "  " + label + ": ");
    end_line(words);
  }

  void put(Style style, std::string_view words) {
    const Markup& markup = kMarkup[static_cast<std::size_t>(style)];
    if (medium_ == Medium::Terminal) text_ += fmt::format("\x1b[{}m", markup.terminal_code);
    if (medium_ == Medium::Page) text_ += fmt::format("<span class=\"{}\">", markup.css_class);
    put(words);
    if (medium_ == Medium::Terminal) text_ += "\x1b[0m";
    if (medium_ == Medium::Page) text_ += "</span>";
  }

  /// Whatever the words hold, they stay words: neither a tag nor a command to the terminal.
  void put(std::string_view words) {
    for (const char letter : words) {
      if (medium_ == Medium::Page && (letter == '<' || letter == '&')) {
        text_ += letter == '<' ? "&lt;" : "&amp;";
      } else {
        text_ += static_cast<unsigned char>(letter) < ' ' && letter != '\t' ? '?' : letter;
      }
    }
  }

  Medium medium_;
  std::string text_;
};

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string summary_of(const CheckReport& report) {
  const std::size_t warnings = std::ranges::count_if(report.findings, results::is_warning, &Finding::kind);
  std::string summary =
      report.findings.empty()
          ? "no findings"
          : fmt::format("{}, {}", counted(report.findings.size() - warnings, "error"), counted(warnings, "warning"));
  return report.suppressed == 0 ? summary : fmt::format("{}, {} suppressed", summary, report.suppressed);
}

/// How to get what the findings lack.
std::vector<std::string_view> hints_for(const CheckReport& report) {
  bool lacks_device_lines = false;
  bool lacks_host_lines = false;
  for (const Finding& finding : report.findings) {
    for (const auto& location : finding.locations) lacks_device_lines |= location.line == 0;
    for (const auto& trace : finding.host_traces) {
      lacks_host_lines |= std::ranges::none_of(trace.frames, [](const auto& frame) { return frame.line != 0; });
    }
  }
  std::vector<std::string_view> hints;
  if (lacks_device_lines) hints.emplace_back("to see the kernels' source lines, build with nvcc -lineinfo");
  if (lacks_host_lines) hints.emplace_back("to see lines in the host's stacks, build with -g");
  return hints;
}

}  // namespace

std::string findings_text(const CheckReport& report, bool colour) {
  Printer printer(colour ? Medium::Terminal : Medium::Plain);
  for (const Finding& finding : report.findings) {
    printer.print(finding);
    printer.end_line();
  }
  for (const std::string_view hint : hints_for(report)) printer.end_line(fmt::format("warpsim: {}", hint));
  printer.end_line("warpsim: " + summary_of(report));
  return printer.take();
}

std::string findings_html(const CheckReport& report) {
  std::string page = fmt::format("{}<p>{}</p>\n", kPageHead, summary_of(report));
  Printer printer(Medium::Page);
  for (const Finding& finding : report.findings) {
    printer.print(finding);
    page += fmt::format("<pre>{}</pre>\n", printer.take());
  }
  for (const std::string_view hint : hints_for(report)) page += fmt::format("<p>Hint: {}.</p>\n", hint);
  return page + "</html>\n";
}

}  // namespace warpsim::report
