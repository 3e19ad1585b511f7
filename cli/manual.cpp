#include "cli/manual.hpp"

#include <fmt/format.h>

namespace pilot::cli {
namespace {

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string roff(const std::string& text) {
  return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "\n", "\n.br\n\\&");
}

std::string man_page(const std::vector<Command>& commands) {
  std::string page = R"(.TH PILOT 1 "" "pilot )" PILOT_VERSION R"("
.SH NAME
pilot \- learn readable probabilistic policies from demonstrations
.SH SYNOPSIS
.B pilot
.IR command " [" options "] " arguments
.SH DESCRIPTION
.B pilot
fills the holes of a rule sketch from CSV demonstrations, labelled or not,
and gives the policy as text and as C.
Results go to standard output or to the file after
.BR \-o ;
progress and warnings go to standard error.
.SH COMMANDS
)";
  for (const Command& command : commands) {
    page += fmt::format(".SS pilot {}\n{}.\n", command.name, roff(command.summary));
    for (const Option& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                          roff(replaced(option.names, ",", ", ")), option.value, roff(option.help));
    }
    page += fmt::format(".PP\n.EX\n{}\n.EE\n", roff(command.example));
  }
  return page + R"(.SH EXIT STATUS
0 when done, 1 for a fault in the program or the data, 2 for a wrong call.
.SH ENVIRONMENT
.TP
.B CC
The C compiler for
.BR "pilot export" .
.SH SEE ALSO
The manual, which is installed in
.IR share/doc/pilot .
)";
}

// Whatever is not a command, an option or a choice is left to the shell's own file names.
std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string choices;
  std::string options;
  for (const Command& command : commands) {
    names += command.name + " ";
    options += fmt::format("    {},*,-*) words='--help", command.name);
    for (const Option& option : command.options) {
      if (!is_positional(option)) options += " " + replaced(option.names, ",", " ");
      if (option.choices.empty()) continue;
      choices += fmt::format("    {},{},*) words='{}' ;;\n", command.name, option.names,
                             fmt::join(option.choices, " "));
    }
    options += "' ;;\n";
  }
  return fmt::format(R"(_pilot() {{
  local words= word=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}},${{COMP_WORDS[COMP_CWORD-1]}},$word in
{}{}  esac
  ((COMP_CWORD > 1)) || words='{}--help --version'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _pilot pilot
)",
                     choices, options, names);
}

std::vector<std::string> spellings(const Option& option) {
  const size_t comma = option.names.find(',');
  if (comma == std::string::npos) return {option.names};
  return {option.names.substr(0, comma), option.names.substr(comma + 1)};
}

std::string quoted(const std::string& text) { return "'" + replaced(text, "'", "'\\''") + "'"; }

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += " " + quoted(command.name + ":" + command.summary);
    cases += fmt::format("  {}) _arguments '*:file:_files'", command.name);
    for (const Option& option : command.options) {
      if (is_positional(option)) continue;
      const std::string values =
          option.choices.empty() ? "_files" : fmt::format("({})", fmt::join(option.choices, " "));
      for (const std::string& name : spellings(option)) {
        cases += " \\\n    " +
                 quoted(fmt::format("{}[{}]{}", name, replaced(option.help, "]", "\\]"),
                                    option.value.empty() ? "" : ":" + option.value + ":" + values));
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef pilot
local -a names=({})
((CURRENT > 2)) || {{ _describe command names; return }}
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string script;
  for (const Command& command : commands) {
    script += fmt::format("complete -c pilot -f -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, quoted(command.summary));
    for (const Option& option : command.options) {
      if (is_positional(option)) continue;
      script += fmt::format("complete -c pilot -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& name : spellings(option))
        script += name.size() == 2 ? " -s " + name.substr(1) : " -l " + name.substr(2);
      if (!option.choices.empty())
        script += fmt::format(" -f -a '{}'", fmt::join(option.choices, " "));
      script += fmt::format("{} -d {}\n", option.value.empty() ? "" : " -r", quoted(option.help));
    }
  }
  return script;
}

}  // namespace

std::string manual(const std::string& kind, const std::vector<Command>& commands) {
  if (kind == "man") return man_page(commands);
  if (kind == "bash") return bash_completion(commands);
  return kind == "zsh" ? zsh_completion(commands) : fish_completion(commands);
}

}  // namespace pilot::cli
