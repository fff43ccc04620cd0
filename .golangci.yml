version: "2"
run:
  build-tags: [dev]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The import rule of docs/architecture.md. The lower layers list what they may import, and the upper ones who may import them.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files: ["${config-path}/internal/{js,termguard}/**", "!$test"]
          deny: &the-module
            - { pkg: github.com/retrylint/retrylint, desc: &upward "a package imports only from below; see docs/architecture.md" }
        engine:
          list-mode: lax
          files: ["${config-path}/retry/**", "!$test"]
          deny: *the-module
          allow:
            - github.com/retrylint/retrylint/internal/js
            - github.com/retrylint/retrylint/retry
        text:
          list-mode: lax
          files: ["${config-path}/internal/text/**", "!$test"]
          deny: *the-module
          allow:
            - github.com/retrylint/retrylint/internal/js
            - github.com/retrylint/retrylint/internal/text
        formats:
          list-mode: lax
          files: ["${config-path}/{schema,internal/json5,internal/fault}/**", "!$test"]
          deny: *the-module
          allow:
            - github.com/retrylint/retrylint/internal/fault
            - github.com/retrylint/retrylint/internal/js
            - github.com/retrylint/retrylint/internal/text
            - github.com/retrylint/retrylint/internal/json5
        facts:
          list-mode: lax
          files: ["${config-path}/internal/openclaw/{release,channel,provider,bearing,keys,fates,install}/**", "${config-path}/internal/item/**", "${config-path}/internal/logs/**", "!$test"]
          deny: *the-module
          allow:
            - github.com/retrylint/retrylint/internal/fault
            - github.com/retrylint/retrylint/internal/js
            - github.com/retrylint/retrylint/retry
            - github.com/retrylint/retrylint/internal/text
            - github.com/retrylint/retrylint/internal/json5
            - github.com/retrylint/retrylint/internal/item
            - github.com/retrylint/retrylint/internal/openclaw/release
            - github.com/retrylint/retrylint/internal/openclaw/channel
            - github.com/retrylint/retrylint/internal/openclaw/keys
            - github.com/retrylint/retrylint/internal/openclaw/fates
        sim:
          list-mode: lax
          files: ["${config-path}/sim/**", "!$test"]
          deny: *the-module
          allow:
            - github.com/retrylint/retrylint/internal/fault
            - github.com/retrylint/retrylint/internal/js
            - github.com/retrylint/retrylint/retry
            - github.com/retrylint/retrylint/internal/text
            - github.com/retrylint/retrylint/internal/item
            - github.com/retrylint/retrylint/internal/openclaw/release
            - github.com/retrylint/retrylint/internal/openclaw/channel
            - github.com/retrylint/retrylint/internal/openclaw/provider
            - github.com/retrylint/retrylint/sim
        config:
          list-mode: lax
          files: ["${config-path}/internal/openclaw/{config,models,settings}/**", "!$test"]
          deny: *the-module
          allow:
            - github.com/retrylint/retrylint/internal/js
            - github.com/retrylint/retrylint/retry
            - github.com/retrylint/retrylint/internal/text
            - github.com/retrylint/retrylint/internal/json5
            - github.com/retrylint/retrylint/internal/openclaw
        cli:
          files: ["$all", "!$test", "!${config-path}/cmd/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/cli, desc: *upward }
        front-ends:
          files: ["$all", "!$test", "!${config-path}/{cmd,internal/cli}/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/tui, desc: *upward }
            - { pkg: github.com/retrylint/retrylint/internal/lsp, desc: *upward }
        output:
          files: ["$all", "!$test", "!${config-path}/{cmd,internal/cli,tui,internal/lsp,internal/output,internal/dev}/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/output, desc: *upward }
        check:
          files: ["$all", "!$test", "!${config-path}/{cmd,internal/cli,tui,internal/lsp,internal/output,internal/status}/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/check, desc: *upward }
        expect-and-explain:
          files: ["$all", "!$test", "!${config-path}/{cmd,internal/cli,tui,internal/lsp,internal/output,internal/status,internal/check}/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/expect, desc: *upward }
            - { pkg: github.com/retrylint/retrylint/internal/explain, desc: *upward }
        whatif:
          files: ["$all", "!$test", "!${config-path}/{cmd,internal/cli,tui,internal/lsp,internal/output,internal/status,internal/check,internal/expect,internal/explain,internal/tune,internal/compare,internal/risk}/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/whatif, desc: *upward }
            - { pkg: github.com/retrylint/retrylint/internal/tune, desc: *upward }
            - { pkg: github.com/retrylint/retrylint/internal/compare, desc: *upward }
            - { pkg: github.com/retrylint/retrylint/internal/risk, desc: *upward }
        lint:
          files: ["$all", "!$test", "!${config-path}/{cmd,internal/cli,tui,internal/lsp,internal/output,internal/status,internal/check,internal/expect,internal/explain,internal/tune,internal/compare,internal/risk,internal/whatif}/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/lint, desc: *upward }
        development:
          files: ["$all", "!$test", "!${config-path}/internal/dev/**"]
          deny:
            - { pkg: github.com/retrylint/retrylint/internal/dev, desc: *upward }
    lll:
      line-length: 140
    exhaustive:
      default-signifies-exhaustive: true
    errcheck:
      # Output goes to a bufio.Writer, which keeps its first error for the final Flush.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
