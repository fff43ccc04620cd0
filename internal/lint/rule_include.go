package lint

var ruleInclude = Rule{
	Name:     "include",
	Severity: Error,
	What:     "An `$include` that OpenClaw cannot follow.",
	Why: "OpenClaw does not start, and names no line. It refuses a file that is missing, not a regular file, hard-linked, over 2 MiB, " +
		"part of a cycle, more than 10 levels down, or outside the main config's directory and `OPENCLAW_INCLUDE_ROOTS`.",
	Example: `{ channels: { $include: "./no-such-file.json5" } }`,
	Repair:  "Correct the path, which is relative to the including file. `~`, globs and variables are not expanded.",
	check: func(p *pass) {
		for _, f := range p.IncludeFaults {
			p.report(at(f.Span, f.Path, f.Message, f.Help))
		}
	},
}
