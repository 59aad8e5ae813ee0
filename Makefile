BIN     ?= bin
PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
SHELL    = bash

export CGO_ENABLED = 0
LDFLAGS = -X github.com/riffle-mr/riffle/internal/version.release=$(VERSION)
PAIRS   = selfjoin city-count bulk-prep
SYSTEMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

WITH_SERVICES = hack/services up && eval "$$(hack/services env)" &&

.PHONY: build install dist demo demo-services test race lint bench soak fuzz record clean

build: ## the executables, into bin/
	@go build -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/...
	@for job in $(PAIRS); do ln -sf $$job $(BIN)/$$job-mapper && ln -sf $$job $(BIN)/$$job-reducer; done

install: ## the executables, into $(PREFIX)/bin
	@$(MAKE) --no-print-directory build BIN='$(DESTDIR)$(PREFIX)/bin'

dist: ## archives and their checksums, into dist/
	rm -rf dist
	set -e; for system in $(SYSTEMS); do \
		name=riffle-$(VERSION)-$$system; \
		GOOS=$${system%-*} GOARCH=$${system#*-} GOFLAGS=-trimpath \
			$(MAKE) --no-print-directory build BIN=dist/$$name/bin LDFLAGS='-s -w $(LDFLAGS)'; \
		cp -R LICENSE README.md docs examples dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

demo: build ## three jobs on sample files; needs only Go
	@PATH="$(abspath $(BIN)):$$PATH" hack/demo

demo-services: build ## the five recipes, on real MySQL and HBase
	@$(WITH_SERVICES) PATH="$(abspath $(BIN)):$$PATH" hack/demo-services

test: ## every test, against real services; starts them, and stops them if it did
	hack/test

race: ## the tests that need no service, under the race detector
	CGO_ENABLED=1 go test -race ./...

lint:
	golangci-lint run ./...
	go vet -tags services ./...
	hack/lint-scripts

bench: build ## rewrites docs/benchmarks.md; ARGS picks areas or workloads
	go run ./hack/bench -bin $(BIN) $(ARGS)

soak: build ## seeded runs with injected faults
	$(WITH_SERVICES) go run ./hack/soak -bin $(BIN) $(ARGS)

fuzz: ## every fuzz target, for FUZZTIME each
	hack/fuzz $(FUZZTIME)

record: ## the conformance cases again, from the real hadoop-streaming.jar
	$(WITH_SERVICES) go test ./e2e/conformance -run TestCases -record -timeout 30m

clean:
	rm -rf bin dist
