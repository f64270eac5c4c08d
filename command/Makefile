# SPDX-License-Identifier: GPL-2.0
#
# The command, built in OUTPUT.
OUTPUT ?= build
CFLAGS ?= -O2 -g

# Each library as HEADER:PACKAGE, with the name of Debian's package.
NEEDS := elfutils/libdwfl.h:libdw-dev elfutils/debuginfod.h:libdebuginfod-dev \
	 libiberty/demangle.h:libiberty-dev libkmod.h:libkmod-dev seccomp.h:libseccomp-dev \
	 yajl/yajl_tree.h:libyajl-dev zlib.h:zlib1g-dev zstd.h:libzstd-dev curses.h:libncurses-dev
LIBRARIES := -ldw -lelf -liberty -lncursesw -ltinfo -lseccomp -lyajl -lz -lzstd -pthread
# Callbacks have parameters that they do not use, and the kernel allows that too.
OWN_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra -Wno-unused-parameter \
	     -Wshadow -Wmissing-prototypes -fvisibility=hidden -I. -I$(OUTPUT) -I../module/debugfs

SOURCES := $(wildcard *.c */*.c */*/*.c)
OBJECTS := $(SOURCES:%.c=$(OUTPUT)/%.o)

.PHONY: all packages missing flags libraries clean

all: $(OUTPUT)/sysbeauty

$(OUTPUT)/sysbeauty: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(OUTPUT)/%.o: %.c Makefile | $(OUTPUT)/module_words.h
	@mkdir -p $(@D)
	$(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OUTPUT)/module_words.h: words.sh ../dkms.conf $(shell find ../module -name '*.c' ! -name '*.mod.c')
	@mkdir -p $(@D)
	sh words.sh ../module >$@.new
	mv $@.new $@

packages:
	@echo $(foreach need,$(NEEDS),$(lastword $(subst :, ,$(need))))

missing:
	@for need in $(NEEDS); do \
		$(CC) $(CPPFLAGS) -E -include $${need%:*} -x c /dev/null >/dev/null 2>&1 || \
			echo $${need#*:}; \
	done

flags:
	@echo $(OWN_FLAGS)

libraries:
	@echo $(LIBRARIES)

clean:
	rm -rf $(OUTPUT)

-include $(OBJECTS:.o=.d)
