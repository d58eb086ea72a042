version: "2"
run:
  allow-parallel-runners: true
  build-tags: [duckdb, realwindow, sqlite_fts5, sqlite_math_functions]
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, nolintlint, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
