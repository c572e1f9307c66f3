# make bench BENCH_FLAGS="redirects --rounds 1 --seconds 1"

.PHONY: bench

bench:
	@scripts/install-packages build run bench
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DSEGUE_TESTS=ON $(CMAKE_FLAGS)"
	@SEGUE_BUILD_DIR=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) -m bench $(BENCH_FLAGS)
