# Every target installs what it needs: into .tools/ where it can, else with the system's package manager.

LINT_VERSION := v2.12.2
NFPM_VERSION := v2.48.0
PEERS := agent-browser@0.41.2 @playwright/mcp@0.0.88 chrome-devtools-mcp@1.17.0 gpt-tokenizer@4.1.2
# Further arguments of tests/race/run.mjs, such as RACE="--runs 3".
RACE :=
# The systems of `dist`, such as TARGETS=linux/amd64; all six by default.
TARGETS :=

TOOLS := $(CURDIR)/.tools
SETUP := sh installers/setup.sh
LINT := .tools/golangci-lint-$(LINT_VERSION)
NPM_PACKAGES := $(patsubst %/package-lock.json,%/node_modules/.package-lock.json,$(wildcard tests/package-lock.json tests/*/package-lock.json))
# Make looks up the first word of a simple command on its own PATH, hence `env` before node and npm.
export PATH := $(TOOLS)/node/bin:$(PATH)
export CGO_ENABLED := 0
# Tests and the demo have homes of their own, in which a downloaded browser would not be found.
WITH_BROWSER := CHROME_PATH="$$(.tools/getchrome -find)"
WITH_DOCS := PYTHON_DOCS="$$($(SETUP) docs-folder)"
# The tests, their programs and the linter share one compilation, since each costs minutes on a fresh machine.
# Go's own regexp is left unwatched, since that makes it several times slower. So are the chat's two SDKs, which would take
# nearly half of that compilation.
QUICKLY := -gcflags=all=-dwarf=false $(foreach sdk,openai anthropics,'-gcflags=github.com/$(sdk)/...=-N -l -race=false -dwarf=false')
WITH_RACE := CGO_ENABLED=1 GOFLAGS="-race $(QUICKLY) -gcflags=regexp/...=-race=false -ldflags=-w"
GAUNTLET := GORACE="atexit_sleep_ms=0 halt_on_error=1" TABRAIL=.tools/race/tabrail node tests/gauntlet/run.mjs

.PHONY: build core install browser demo test system race lint cross go-test gauntlet extension dist soak bench docs scripts node clean

build:
	go build -o bin/ ./cmd/...

install:
	go install ./cmd/...

browser:
	@go build -o .tools/ ./installers/getchrome
	@$(SETUP) browser

# Without the chat, whose SDKs take longer to compile than all the rest.
core:
	go build -o bin/ ./cmd/tabrail ./cmd/tabraild ./cmd/tabrail-extras

demo: core browser
	@$(WITH_BROWSER) sh docs/demo/demo.sh

# Downloads go beside compiling, and the linters and the gauntlet beside the tests, which mostly wait.
test:
	@$(MAKE) --no-print-directory -j4 system race $(NPM_PACKAGES) $(LINT)
	@$(MAKE) --no-print-directory -j2 go-test lint gauntlet

system: browser
	@$(SETUP) xvfb desktop ffmpeg manuals

# tabrail only passes a command on, and the detector's start would be most of each of the tests' thousands of calls.
race:
	@$(SETUP) compiler
	$(WITH_RACE) go build -o .tools/race/ ./cmd/tabraild ./cmd/tabrail-extras ./cmd/tabrail-chat
	go build -o .tools/race/ ./cmd/tabrail

lint: race $(LINT) $(NPM_PACKAGES)
	$(WITH_RACE) $(LINT) run --allow-parallel-runners ./...
	tests/node_modules/.bin/biome ci .
	tests/node_modules/.bin/tsc -p .
	tests/node_modules/.bin/tsc -p extension
	tests/node_modules/.bin/tsc -p tests/execute

# Apart from `test`, since each system costs a first compilation of every dependency.
cross:
	GOOS=darwin GOFLAGS="$(QUICKLY)" go vet ./...
	GOOS=windows GOFLAGS="$(QUICKLY)" go vet ./...

# The linter does the vetting.
go-test: system race $(NPM_PACKAGES)
	$(WITH_BROWSER) $(WITH_DOCS) $(WITH_RACE) TABRAIL_TEST_BIN="$(TOOLS)/race" go test -count=1 -vet=off ./...

gauntlet: race browser node
	$(WITH_BROWSER) $(GAUNTLET) --tool tabrail
	$(WITH_BROWSER) $(GAUNTLET) --tool tabrail-extension

extension: core
	bin/tabrail extension zip dist/tabrail-extension.zip

dist: .tools/nfpm-$(NFPM_VERSION)/nfpm
	go run ./installers/dist -nfpm $< $(if $(TARGETS),-targets "$(TARGETS)")

.tools/nfpm-%/nfpm:
	GOBIN="$(TOOLS)/nfpm-$*" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$*

soak: browser
	$(WITH_BROWSER) go test -count=1 -v -timeout 2h ./tests/soak -run TestSoak -sessions 32 -actions 20000 -kills 100

bench: core browser
	@NODE_NEEDED=20.19 $(SETUP) node docs ps
	env npm install --prefix .tools/peers --save-exact --ignore-scripts --no-audit --no-fund --loglevel error $(PEERS)
	$(WITH_BROWSER) TABRAIL=bin/tabrail PEERS=.tools/peers/node_modules node tests/race/run.mjs \
		--tools tabrail-cli,tabrail-mcp,agent-browser,playwright-mcp,chrome-devtools-mcp --site "$$($(SETUP) docs-folder)" $(RACE)

docs:
	go test ./cmd/internal/cli -run TestCommandsPageIsCurrent -count=1 -update

scripts:
	go test ./services/session/internal/script -count=1 -update

node:
	@$(SETUP) node

%/node_modules/.package-lock.json: %/package-lock.json | node
	env npm ci --prefix $* --ignore-scripts --no-audit --no-fund

$(LINT):
	@LINT_VERSION=$(LINT_VERSION) $(SETUP) linter

clean:
	rm -rf bin dist .tools tests/node_modules tests/*/node_modules
