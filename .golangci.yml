version: "2"
run:
  allow-parallel-runners: true
  build-tags: [duckdb, realwindow, sqlite_fts5, sqlite_math_functions]
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocyclo, intrange, lll, misspell, nolintlint, unconvert, unparam]
  settings:
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 120
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [gocyclo, lll] }
      # Messages and the rows of tables read best unbroken.
      - { source: '["`][^"`]{30,}["`]|^\s*[{"]', linters: [lll] }
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
