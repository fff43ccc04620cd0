# Each hook comes twice: one that pre-commit builds, and a -system one that runs the retrylint on your PATH.

# A config may include a file of any name, so --affected picks the configs that a change reaches.
- id: retrylint-whole
  name: retrylint check --whole
  description: Check that OpenClaw will accept every key of its configs.
  language: golang
  entry: retrylint check --whole --affected
  types: [text]
  require_serial: true
- id: retrylint-whole-system
  name: retrylint check --whole
  description: Check that OpenClaw will accept every key of its configs.
  language: system
  entry: retrylint check --whole --affected
  types: [text]
  require_serial: true
- id: retrylint
  name: retrylint check --whole=false
  description: Lint the retry settings of OpenClaw configs.
  language: golang
  entry: retrylint check --whole=false --affected
  types: [text]
  require_serial: true
- id: retrylint-system
  name: retrylint check --whole=false
  description: Lint the retry settings of OpenClaw configs.
  language: system
  entry: retrylint check --whole=false --affected
  types: [text]
  require_serial: true

# An edit to the config can break an expectation or outdate a page, so these
# run on every commit, and take their files from args.
- id: retrylint-test
  name: retrylint test
  description: Check retry expectations against their config.
  language: golang
  entry: retrylint test
  args: [retry.test.json5]
  always_run: true
  pass_filenames: false
- id: retrylint-test-system
  name: retrylint test
  description: Check retry expectations against their config.
  language: system
  entry: retrylint test
  args: [retry.test.json5]
  always_run: true
  pass_filenames: false
- id: retrylint-docs
  name: retrylint docs
  description: Fail when the page of retry behaviour is stale.
  language: golang
  entry: retrylint docs --check
  args: [--config, openclaw.json, RETRIES.md]
  always_run: true
  pass_filenames: false
- id: retrylint-docs-system
  name: retrylint docs
  description: Fail when the page of retry behaviour is stale.
  language: system
  entry: retrylint docs --check
  args: [--config, openclaw.json, RETRIES.md]
  always_run: true
  pass_filenames: false
