# make test-faults SEEDS=1-20 DURATION=60 FAULT_JOBS=2

SEEDS ?= 1
DURATION ?= 30
FAULT_JOBS ?= 0

.PHONY: test-faults

test-faults: test-build
	$(PYTEST) -n $(FAULT_JOBS) tests/faults -rP --seeds=$(SEEDS) --duration=$(DURATION) $(PYTEST_FLAGS)
