version: "2"
run:
  build-tags:
    - manual
linters:
  default: standard
  enable:
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 35
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Avo is made to be dot-imported, so that a generator reads as assembly.
      - linters: [revive]
        text: dot-imports
        source: mmcloughlin/avo
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
