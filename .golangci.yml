version: "2"
run:
  build-tags:
    - manual
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    # Imports point down the map in docs/architecture.md.
    depguard:
      rules:
        segment:
          files: ["**/segment/**", "!$test"]
          deny:
            - { pkg: "ctx/engine", desc: "segment is the lowest layer" }
            - { pkg: "ctx/vector", desc: "segment is the lowest layer" }
            - { pkg: "ctx/attribution", desc: "segment is the lowest layer" }
            - { pkg: "ctx/cmd", desc: "segment is the lowest layer" }
        vector-and-attribution:
          files: ["**/vector/**", "**/attribution/**", "!**/vector/modeltest/*.go", "!$test"]
          deny:
            - { pkg: "ctx/engine", desc: "they know nothing of the store" }
            - { pkg: "ctx/cmd", desc: "they know nothing of the store" }
        engine:
          files: ["**/engine/**", "!$test"]
          deny:
            - { pkg: "ctx/cmd", desc: "the engine knows nothing of its faces" }
            - { pkg: "ctx/bench", desc: "the engine knows nothing of its faces" }
            - { pkg: "github.com/spf13", desc: "the engine knows nothing of its faces" }
            - { pkg: "golang.org/x/term", desc: "the engine knows nothing of its faces" }
        behind-the-door:
          files: ["**/engine/internal/**", "**/engine/provider/**", "**/engine/record/**", "!**/syncertest/*.go", "!$test"]
          deny:
            - { pkg: "ctx/engine$", desc: "only the faces use the front door" }
        leaves:
          files: ["**/engine/provider/**", "**/engine/record/**", "**/engine/internal/config/**", "**/engine/internal/daemon/**", "**/engine/internal/fault/**", "**/engine/internal/integration/**", "**/engine/internal/interchange/**", "**/engine/internal/project/**", "**/engine/internal/rootfiles/**", "**/engine/internal/secret/**", "**/engine/internal/tool/**", "!$test"]
          deny:
            - { pkg: "ctx/engine/internal/archive", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/root$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/derived$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/ingest$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/query$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/forget$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/backup$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/syncer$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/team$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/resume$", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/upkeep", desc: "a leaf imports no feature" }
            - { pkg: "ctx/engine/internal/health$", desc: "a leaf imports no feature" }
        archive:
          files: ["**/engine/internal/archive/**", "!$test"]
          deny:
            - { pkg: "ctx/engine/internal/root$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/derived$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/ingest$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/query$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/forget$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/backup$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/syncer$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/team$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/resume$", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/upkeep", desc: "the archive is below every feature" }
            - { pkg: "ctx/engine/internal/health$", desc: "the archive is below every feature" }
        ways-in:
          files: ["**/engine/internal/derived/**", "**/engine/internal/ingest/**", "**/engine/internal/notes/**", "!$test"]
          deny:
            - { pkg: "ctx/engine/internal/query$", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/forget$", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/backup$", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/syncer$", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/team$", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/resume$", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/upkeep", desc: "what writes history is below what reads it" }
            - { pkg: "ctx/engine/internal/health$", desc: "what writes history is below what reads it" }
        query:
          files: ["**/engine/internal/query/**", "!$test"]
          deny:
            - { pkg: "ctx/engine/internal/forget$", desc: "a query changes nothing" }
            - { pkg: "ctx/engine/internal/backup$", desc: "a query changes nothing" }
            - { pkg: "ctx/engine/internal/syncer$", desc: "a query changes nothing" }
            - { pkg: "ctx/engine/internal/team$", desc: "a query changes nothing" }
            - { pkg: "ctx/engine/internal/resume$", desc: "a query changes nothing" }
            - { pkg: "ctx/engine/internal/upkeep", desc: "a query changes nothing" }
            - { pkg: "ctx/engine/internal/health$", desc: "a query changes nothing" }
        ways-out:
          files: ["**/engine/internal/forget/**", "**/engine/internal/backup/**", "**/engine/internal/syncer/*.go", "!$test"]
          deny:
            - { pkg: "ctx/engine/internal/upkeep", desc: "upkeep and health are the top layers" }
            - { pkg: "ctx/engine/internal/health$", desc: "upkeep and health are the top layers" }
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
