# TAGS=duckdb adds DuckDB, which is large. The packages and CI set it.
TAGS ?=
# The SQLite driver leaves full-text search and the maths functions out unless asked.
# Fyne's fading cursor would repaint the whole window all day.
ALL_TAGS = sqlite_fts5 sqlite_math_functions no_animations $(TAGS)
GOLANGCI_LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: run build test lint fit bench soak package windows macos clean

run: build
	bin/keyplan $(ARGS)

build:
	@scripts/setup.sh build
	go build -tags "$(ALL_TAGS)" -o bin/keyplan .

# The tests in the top folder drive the built program, in a real window too.
test: build
	@scripts/setup.sh test
	KEYPLAN_BIN="$(CURDIR)/bin/keyplan" go test -tags "$(ALL_TAGS)" -timeout 30m ./...
	go test -tags "$(ALL_TAGS) realwindow" -run TestPanics ./ui

lint: .tools/golangci-lint
	@scripts/setup.sh build
	go vet -tags "$(ALL_TAGS)" ./...
	.tools/golangci-lint run ./...

.tools/golangci-lint:
	GOBIN="$(CURDIR)/.tools" go install $(GOLANGCI_LINT)

# Fits the built-in drafter's weights. Run it after changing its traits or the labelled objectives.
fit:
	@scripts/setup.sh test
	@mkdir -p bin
	go run -tags "$(ALL_TAGS)" ./plan/internal/fit -report bin/fit.jsonl

# LARGE=1 adds the inputs of ten times the usual size. BENCH and PKG choose some benchmarks.
BENCH ?= .
PKG ?= ./...
bench: build
	@scripts/setup.sh bench
	@# A copy, as when installed: Linux maps the linker's own file in large pieces, which count as memory in use.
	@install bin/keyplan bin/installed-keyplan
	KEYPLAN_BIN="$(CURDIR)/bin/installed-keyplan" KEYPLAN_BENCH_LARGE=$(LARGE) \
		go test -tags "$(ALL_TAGS) realwindow" -p 1 -timeout 2h -run '^$$' -bench '$(BENCH)' -benchtime 1x $(PKG) >bin/bench.log 2>&1 \
		|| { cat bin/bench.log; exit 1; }
	@sed -n 's/^figure: //p' bin/bench.log

# RACE=-race runs it under the race detector.
SOAK ?= 20m
soak:
	@scripts/setup.sh test
	KEYPLAN_SOAK=$(SOAK) go test -tags "$(ALL_TAGS) realwindow" $(RACE) -timeout 0 -count 1 -v -run TestSoak ./ui

package windows macos:
	ALL_TAGS="$(ALL_TAGS)" scripts/package.sh $@

clean:
	rm -rf bin dist .tools
