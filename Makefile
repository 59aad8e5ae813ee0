BIN     ?= bin
PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

export CGO_ENABLED = 0
LDFLAGS = -X github.com/riffle-mr/riffle/internal/version.release=$(VERSION)
PAIRS   = selfjoin city-count bulk-prep

.PHONY: build

build:
	go build -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/...
	@for job in $(PAIRS); do ln -sf $$job $(BIN)/$$job-mapper; ln -sf $$job $(BIN)/$$job-reducer; done
