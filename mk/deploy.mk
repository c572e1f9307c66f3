# make install PREFIX=/opt/segue DESTDIR=/tmp/stage; make package; make test-deploy

PREFIX ?= /usr/local

.PHONY: install package test-deploy

install:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --prefix "$(PREFIX)"

package:
	@scripts/install-packages build package
	@$(MAKE) --no-print-directory all
	@deploy/debian/build-package $(BUILD)

test-deploy: test-build
	@scripts/install-packages package deploy
	$(PYTEST) tests/deploy $(PYTEST_FLAGS)
