GOLANGCI_LINT ?= golangci-lint

.PHONY: dist build test test-python race lint bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/dossier ./cmd/dossier

# make dist [TARGETS="linux/amd64 windows/arm64"] [VERSION=v1.2.3]
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PYTHON ?= python3
dist:
	VERSION="$(VERSION)" PYTHON="$(PYTHON)" scripts/dist.sh $(TARGETS)

test:
	go test ./...

# It needs: pip install './clients/python[test]'
test-python: build
	DOSSIER_BINARY="$(CURDIR)/bin/dossier" PYTHONPATH=clients/python/src $(PYTHON) -m pytest clients/python

race:
	go test -race -timeout 40m ./...

lint:
	$(GOLANGCI_LINT) run ./...

# make bench DATA=folder [ARGS="--only speed --python venv/bin/python"]
bench: build
	@test -n "$(DATA)" || { echo "name the folder of labelled sets: make bench DATA=folder (see docs/benchmarks.md)"; exit 2; }
	go run ./bench "$(DATA)" $(ARGS)
