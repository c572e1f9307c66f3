# The black-box suite and each engine's own tests. ENGINES="galera spider" picks some.

.PHONY: test-engines

test-engines: test-build
	@scripts/install-packages engines
	SEGUE_BUILD_DIR=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) -m engines $(ENGINES) -- $(PYTEST_FLAGS)
