# Every target compiles with the same flags, so that each package is compiled only once.
export CGO_ENABLED := 0
override GOFLAGS += -trimpath
export GOFLAGS

VERSION ?= $(or $(shell git describe --tags --match 'v*' --dirty 2>/dev/null),dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
BINARY ?= bin/syncmend
SEEDS ?= 2000-2199

.PHONY: build demo test test-argocd test-model lint bench dist clean

build:
	go build -ldflags '-s -w -X main.version=$(VERSION:v%=%)' -o $(BINARY) ./cmd/syncmend

# A dry run leaves the fault in place, so syncmend exits 1.
demo: build
	@$(BINARY) fix examples/gitops --evidence examples/alert.json --offline || [ $$? -eq 1 ]

test:
	go test -p 2 -timeout 30m ./...

# The tests that run real Argo CD. Linux only; they install their programs from conda-forge.
test-argocd:
	SYNCMEND_TEST_ARGOCD=1 go test -p 2 -timeout 30m -run '^TestArgoCD' \
		$$(grep -rl --include='*_test.go' '^func TestArgoCD' . | xargs dirname | sort -u)

# Holds the boot model against real Argo CD: on many random repos, and its version rules on three releases.
test-model:
	SYNCMEND_TEST_ARGOCD=1 go test -v -timeout 6h ./internal/dev/randomrepo -run '^TestArgoCD' \
		-versions 3.4.3,3.1.9,2.12.3 -seeds $(SEEDS)

lint:
	go vet ./...
	golangci-lint run ./...

bench:
	go test -p 1 -run '^$$' -bench . -benchmem ./...

dist:
	scripts/dist.sh $(DIST) $(VERSION:v%=%) $(PLATFORMS)

clean:
	rm -rf bin dist
