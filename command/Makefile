# SPDX-License-Identifier: GPL-2.0
#
# The command, built in OUTPUT.
OUTPUT ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OS_RELEASE ?= /etc/os-release

# Each library as pkg-config's name, and then as its package in Debian, Fedora, SUSE and Arch.
LINKED := glib-2.0:libglib2.0-dev:glib2-devel:glib2-devel:glib2 \
	  json-c:libjson-c-dev:json-c-devel:libjson-c-devel:json-c \
	  libdw:libdw-dev:elfutils-devel:libdw-devel:libelf \
	  libelf:libelf-dev:elfutils-libelf-devel:libelf-devel:libelf \
	  libseccomp:libseccomp-dev:libseccomp-devel:libseccomp-devel:libseccomp \
	  libzstd:libzstd-dev:libzstd-devel:libzstd-devel:zstd \
	  ncursesw:libncurses-dev:ncurses-devel:ncurses-devel:ncurses \
	  zlib:zlib1g-dev:zlib-devel:zlib-devel:zlib
# These are loaded only when a run needs them, so that the others start sooner.
LOADED := libkmod:libkmod-dev:kmod-devel:libkmod-devel:kmod \
  libdebuginfod:libdebuginfod-dev:elfutils-debuginfod-client-devel:libdebuginfod-devel:debuginfod
# The demangler has no pkg-config file. Debian keeps its header in a folder, and Red Hat does not.
DEMANGLER := libiberty:libiberty-dev:binutils-devel:binutils-devel:binutils
DEMANGLER_FLAGS := -idirafter =/usr/include/libiberty -idirafter /usr/include/libiberty
PKG_CONFIG_ITSELF := pkg-config:pkg-config:pkgconf-pkg-config:pkg-config:pkgconf

field = $(foreach library,$(2),$(word $(1),$(subst :, ,$(library))))
# The field that has this machine's package names. An unknown distribution gets pkg-config's.
DISTRIBUTION = $(shell . $(OS_RELEASE) 2>/dev/null && echo $$ID $$ID_LIKE)
FIELD_OF := debian:2 ubuntu:2 fedora:3 rhel:3 suse:4 arch:5
FAMILY := $(firstword $(filter $(addsuffix :%,$(DISTRIBUTION)),$(FIELD_OF)))
PACKAGE := $(or $(call field,2,$(FAMILY)),1)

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
