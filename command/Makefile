# SPDX-License-Identifier: GPL-2.0
#
# The command, built in OUTPUT.
OUTPUT ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Each library as pkg-config's name, Debian's package, and that of Fedora and RHEL.
LINKED := glib-2.0:libglib2.0-dev:glib2-devel json-c:libjson-c-dev:json-c-devel \
	  libdw:libdw-dev:elfutils-devel libelf:libelf-dev:elfutils-libelf-devel \
	  libseccomp:libseccomp-dev:libseccomp-devel libzstd:libzstd-dev:libzstd-devel \
	  ncursesw:libncurses-dev:ncurses-devel zlib:zlib1g-dev:zlib-devel
# These are loaded only when a run needs them, so that the others start sooner.
LOADED := libdebuginfod:libdebuginfod-dev:elfutils-debuginfod-client-devel \
	  libkmod:libkmod-dev:kmod-devel
# The demangler has no pkg-config file. Debian keeps its header in a folder, and Red Hat does not.
DEMANGLER := libiberty:libiberty-dev:binutils-devel
DEMANGLER_FLAGS := -idirafter =/usr/include/libiberty -idirafter /usr/include/libiberty
PKG_CONFIG_ITSELF := pkg-config:pkg-config:pkgconf-pkg-config

field = $(foreach library,$(2),$(word $(1),$(subst :, ,$(library))))
# The field that has this machine's package names.
PACKAGE := $(if $(wildcard /etc/debian_version),2,3)

VERSION := $(shell sed -n 's/^PACKAGE_VERSION=//p' ../dkms.conf)
LIBRARY_FLAGS := $(shell $(PKG_CONFIG) --cflags-only-I $(call field,1,$(LINKED) $(LOADED)) 2>/dev/null)
LIBRARIES = $(shell $(PKG_CONFIG) --libs $(call field,1,$(LINKED))) -liberty -pthread
# Callbacks have parameters that they do not use, and the kernel allows that too.
OWN_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DVERSION=$(VERSION) \
	     -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes \
	     -fvisibility=hidden -I. -I../module $(LIBRARY_FLAGS:-I%=-isystem %) $(DEMANGLER_FLAGS)

SOURCES := $(wildcard *.c */*.c */*/*.c)
OBJECTS := $(SOURCES:%.c=$(OUTPUT)/%.o)

.PHONY: all packages missing flags libraries clean

all: $(OUTPUT)/sysbeauty

$(OUTPUT)/sysbeauty: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(OUTPUT)/%.o: %.c Makefile ../dkms.conf
	@mkdir -p $(@D)
	$(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

packages:
	@echo $(call field,$(PACKAGE),$(PKG_CONFIG_ITSELF) $(LINKED) $(LOADED) $(DEMANGLER))

missing:
	@command -v $(PKG_CONFIG) >/dev/null || echo $(call field,$(PACKAGE),$(PKG_CONFIG_ITSELF))
	@$(foreach need,$(LINKED) $(LOADED),$(PKG_CONFIG) $(call field,1,$(need)) 2>/dev/null || \
		echo $(call field,$(PACKAGE),$(need));)
	@echo '#include <demangle.h>' | $(CC) $(DEMANGLER_FLAGS) $(CPPFLAGS) -E -x c - \
		>/dev/null 2>&1 || echo $(call field,$(PACKAGE),$(DEMANGLER))

flags:
	@echo $(OWN_FLAGS)

libraries:
	@echo $(LIBRARIES)

clean:
	rm -rf $(OUTPUT)

-include $(OBJECTS:.o=.d)
