version: "2"
run:
  allow-parallel-runners: true
  build-tags: [duckdb, realwindow, sqlite_fts5, sqlite_math_functions]
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocyclo, intrange, misspell, nolintlint, unconvert, unparam]
  settings:
    gocyclo:
      min-complexity: 20
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [gocyclo] }
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
