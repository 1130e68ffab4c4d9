.PHONY: build test lint check

# The binary, without cgo.
build:
	CGO_ENABLED=0 go build -trimpath -o scheduler ./cmd/scheduler

# Tests whose server is absent skip. To have them all: eval "$(scripts/servers start)"
test:
	go test ./...

lint:
	"$$(scripts/tool golangci-lint)" run ./...

# All that CI runs, with servers of its own.
check:
	bash .ci/run
