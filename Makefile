# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

# The user's command reaches the guest as typed, with no $ expanded by make.
override CMD := $(value CMD)
export CMD

.PHONY: all command install-command headers clean install uninstall deb rpm run check test test-command matrix released stress fuzz images coverage bench lint help

all: headers ## build sysbeauty.ko for the running kernel, or for KDIR
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

headers:
	@test -e $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR)."; \
		echo "Install the package linux-headers-$$(uname -r), or set KDIR."; \
		exit 1; } >&2

command: ## build the sysbeauty command, as command/build/sysbeauty
	@scripts/install.sh build-command

clean: ## remove what make built
	$(MAKE) -C command clean
	test ! -e $(KDIR)/Makefile || $(MAKE) -C $(KDIR) M=$(CURDIR) clean

install: $(if $(DESTDIR),,headers) ## install the module through DKMS, and the command (PREFIX, DESTDIR)
	@KDIR=$(KDIR) scripts/install.sh $(if $(DESTDIR),files,install)

install-command: ## install the command alone (DESTDIR, PREFIX)
	@scripts/install.sh command

uninstall: ## unload the module and remove all that install added
	@scripts/install.sh uninstall

deb: ## build the package sysbeauty-dkms, and print its path
	@scripts/deb.sh

rpm: ## the same for Fedora and RHEL
	@scripts/rpm.sh

run: ## trace some programs, or CMD='...', in a QEMU guest (PARAMS, KERNEL)
	@scripts/run.sh

check: ## run the quick selftests on one kernel, for everyday work
	@QUICK=1 scripts/test.sh

test: ## run the selftests in QEMU guests and on the host (KERNELS, TESTS, CASES)
	@scripts/test.sh

test-command: ## run the command's tests that need no guest (CASES)
	@scripts/command.sh

matrix: ## build and test on every supported kernel, arm64 and PREEMPT_RT among them
	@scripts/matrix.sh

released: ## run the last release's selftests against today's build
	@scripts/released.sh

stress: ## storms, hostile programs and failing allocations on the debug kernel (SHORT, SEED)
	@scripts/stress.sh

fuzz: ## compare the ELF parsers with readelf, and fuzz all parsers (FUZZ_RUNS, SEED)
	@scripts/fuzz.sh
	@scripts/fuzz_command.sh

images: ## compare the readers of runtimes with each version's own account (SAVE=1 keeps the images)
	@scripts/images.sh

coverage: ## measure which lines of the module and the command the selftests run
	@scripts/coverage.sh

bench: ## count what tracing costs, beside ftrace, perf trace, bpftrace and strace
	@scripts/bench.sh

lint: ## run checkpatch, shellcheck, clang-tidy, sparse and W=1, and check the layers
	@scripts/lint.sh

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile
