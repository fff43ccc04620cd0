package install

import (
	"cmp"
	"html"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

const mostLauncherBytes = 64 << 10

// servicePrograms returns the words of the command that the gateway's systemd unit or launchd agent runs.
func (m Machine) servicePrograms() []string {
	unit, label := "openclaw-gateway", "gateway"
	if m.Profile != "" {
		unit, label = unit+"-"+m.Profile, m.Profile
	}
	return append(
		m.unitCommand(filepath.Join(m.home(), ".config", "systemd", "user", unit+".service")),
		plistCommand(filepath.Join(m.home(), "Library", "LaunchAgents", "ai.openclaw."+label+".plist"))...)
}

// unitCommand returns the last ExecStart of a unit and its drop-ins.
func (m Machine) unitCommand(unit string) (command []string) {
	dropIns, _ := filepath.Glob(unit + ".d/*.conf")
	specifiers := strings.NewReplacer("%%", "%", "%h", m.home())
	for _, path := range append([]string{unit}, dropIns...) {
		for line := range strings.Lines(strings.ReplaceAll(readStart(path, mostLauncherBytes), "\\\n", " ")) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "ExecStart" {
				command = words(specifiers.Replace(strings.TrimLeft(value, " \t@-:+!")))
			}
		}
	}
	return command
}

// plistCommand returns a launchd agent's ProgramArguments.
func plistCommand(path string) (command []string) {
	_, arguments, _ := strings.Cut(readStart(path, mostLauncherBytes), "<key>ProgramArguments</key>")
	arguments, _, _ = strings.Cut(arguments, "</array>")
	for _, element := range strings.Split(arguments, "<string>")[1:] {
		argument, _, _ := strings.Cut(element, "</string>")
		command = append(command, html.UnescapeString(argument))
	}
	return command
}

// wrappedPrograms returns the paths that a shell script or a .cmd file names.
func (m Machine) wrappedPrograms(path string) (programs []string) {
	text, dir := readStart(path, mostLauncherBytes), filepath.Dir(path)
	switch {
	case filepath.Ext(path) == ".cmd":
		text = strings.NewReplacer("%dp0%", dir, "%~dp0", dir+"/", `\`, "/").Replace(text)
	case !strings.HasPrefix(text, "#!"):
		return nil
	}
	// In the shims of npm and pnpm, basedir is the script's own folder.
	variables := map[string]string{"basedir": dir}
	expand := func(word string) string {
		if strings.HasPrefix(word, "~/") {
			word = "$HOME" + word[1:]
		}
		return os.Expand(word, func(name string) string { return cmp.Or(variables[name], m.Getenv(name)) })
	}
	for line := range strings.Lines(text) {
		for _, word := range words(line) {
			if strings.HasPrefix(word, "#") {
				break
			}
			if name, value, assigns := strings.Cut(word, "="); assigns && name != "basedir" {
				variables[name] = expand(value)
			} else if program := expand(word); filepath.IsAbs(program) {
				programs = append(programs, program)
			}
		}
	}
	return programs
}

// words splits a command at the spaces outside quotes, and drops the quotes.
func words(command string) []string {
	var quote rune
	fields := strings.FieldsFunc(command, func(r rune) bool {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		}
		return quote == 0 && unicode.IsSpace(r)
	})
	for i, field := range fields {
		fields[i] = strings.NewReplacer(`"`, "", "'", "").Replace(field)
	}
	return fields
}
