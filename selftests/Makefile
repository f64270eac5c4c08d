# SPDX-License-Identifier: GPL-2.0
#
# KSELFTEST is tools/testing/selftests in a kernel source tree.
ifndef KSELFTEST
$(error set KSELFTEST to tools/testing/selftests in a kernel source tree)
endif

FOLDERS := decode core system command
vpath %.c lib $(FOLDERS)

CFLAGS += -O1 -g -Wall -Werror -pthread -Ilib -I$(KSELFTEST)
TEST_PROGS := $(wildcard */*_test.sh)
TEST_GEN_PROGS := $(filter-out $(notdir $(TEST_PROGS:.sh=)),$(addsuffix _test,$(shell ./run.sh --list)))
ifeq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),)
TEST_GEN_PROGS := $(filter-out %32_test,$(TEST_GEN_PROGS))
endif
LOCAL_HDRS := $(wildcard lib/*.h) ../module/debugfs/control.h
TEST_FILES := $(wildcard lib/*.sh) $(wildcard */*.py)
# Programs to trace, built as a distribution builds its own.
IS_X86 := $(filter %32_test,$(TEST_GEN_PROGS))
APPS := app app_fixed app_static app_rebuilt app_large app_huge $(if $(IS_X86),app32 app_musl)
SERVICES := service service_clang service_rust service_go service_musl Service.class \
	    Bank.class shelf
RUNTIMES := app_go $(if $(IS_X86),mutexes_musl idle_musl idle_musl_static rwlock $(SERVICES))
PROGRAMS := hang slow storm hostile load_failing reload tenants stuck jit poller remap idle \
	    listener reuser sharer uring_relay waits failing peer stepper crowd
TEST_GEN_FILES := $(APPS) $(RUNTIMES) $(PROGRAMS) libplugin.so libversion1.so libversion2.so

include $(KSELFTEST)/lib.mk

PROGS_32 := $(filter %32_test,$(TEST_GEN_PROGS))
FLAGS_32 := -m32 -idirafter /usr/include/x86_64-linux-gnu
LIB := $(patsubst lib/%.c,$(OUTPUT)/%.o,$(wildcard lib/*.c))
LIB_32 := $(LIB:.o=32.o)

$(filter-out $(PROGS_32),$(TEST_GEN_PROGS)): $(LIB)

# A 32-bit program comes from NAME32_test.c if there is one, or else from NAME_test.c.
.SECONDEXPANSION:
$(PROGS_32): $(OUTPUT)/%32_test: $$(firstword $$(wildcard */$$*32_test.c */$$*_test.c)) \
				 $(LIB_32) $(LOCAL_HDRS)
	$(LINK.c) $(FLAGS_32) $< $(LIB_32) -o $@

$(LIB): $(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

$(LIB_32): $(OUTPUT)/%32.o: %.c $(LOCAL_HDRS)
	$(COMPILE.c) $(FLAGS_32) $< -o $@

$(OUTPUT)/app_fixed: VARIANT := -no-pie
$(OUTPUT)/app_static: VARIANT := -static -DSTATIC
$(OUTPUT)/app_rebuilt: VARIANT := -Dload_config=load_settings
$(OUTPUT)/app32: VARIANT := $(FLAGS_32)
$(OUTPUT)/app_musl $(OUTPUT)/mutexes_musl $(OUTPUT)/service_musl: override CC := musl-gcc
$(OUTPUT)/idle_musl $(OUTPUT)/idle_musl_static: override CC := musl-gcc
$(OUTPUT)/idle_musl_static: VARIANT := -static
$(OUTPUT)/app_musl: VARIANT := -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu
$(OUTPUT)/app_large: VARIANT := $(OUTPUT)/names1000.s
$(OUTPUT)/app_huge: VARIANT := $(OUTPUT)/names13000.s
$(OUTPUT)/libplugin.so: VARIANT := -shared -fPIC
# On arm64 with signed return addresses, as newer distributions build.
BUILD_PROGRAM = $(CC) -O2 -fomit-frame-pointer $(if $(IS_X86),,-mbranch-protection=pac-ret) \
		-Wall -Werror -D_GNU_SOURCE -pthread $(VARIANT) $< -o $@

$(addprefix $(OUTPUT)/,$(APPS)): programs/app.c
	$(BUILD_PROGRAM)

$(OUTPUT)/app_large: | $(OUTPUT)/names1000.s
$(OUTPUT)/app_huge: | $(OUTPUT)/names13000.s

$(OUTPUT)/names%.s: programs/names.awk
	awk -v kib=$* -f $< >$@

$(OUTPUT)/mutexes_musl: programs/mutexes.c
	$(BUILD_PROGRAM)

$(OUTPUT)/idle_musl $(OUTPUT)/idle_musl_static: programs/idle.c
	$(BUILD_PROGRAM)

$(OUTPUT)/app_go: programs/go_app.go
	GOCACHE=$(abspath $(OUTPUT))/go-cache GOARCH=$(if $(IS_X86),amd64,arm64) go build -o $@ $<

# By its path, since a rustup in PATH may have no toolchain.
$(OUTPUT)/rwlock: programs/rwlock.rs
	/usr/bin/rustc -O -C strip=debuginfo -o $@ $<

$(OUTPUT)/service: programs/service.cc
	g++ -O2 -g -Wall -Werror -pthread $< -o $@

$(OUTPUT)/service_clang: programs/service.cc
	clang++ -std=c++17 -O2 -g -Wall -Werror -pthread $< -o $@

$(OUTPUT)/service_rust: programs/service.rs
	/usr/bin/rustc -O -g -o $@ $<

$(OUTPUT)/service_go: programs/service.go
	GOCACHE=$(abspath $(OUTPUT))/go-cache go build -o $@ $<

$(OUTPUT)/service_musl: programs/slow.c
	$(BUILD_PROGRAM)

$(OUTPUT)/shelf: programs/shelf.go
	GOCACHE=$(abspath $(OUTPUT))/go-cache go build -ldflags=-s -o $@ $<

$(OUTPUT)/%.class: programs/%.java
	javac -d $(@D) $<

$(OUTPUT)/uring_relay: VARIANT := -Ilib -I$(KSELFTEST) -Wno-unused
$(OUTPUT)/jit: VARIANT := -fno-omit-frame-pointer

$(OUTPUT)/libplugin.so: programs/plugin.c
	$(BUILD_PROGRAM)

$(addprefix $(OUTPUT)/,$(PROGRAMS)): $(OUTPUT)/%: programs/%.c $(wildcard programs/*.h)
	$(BUILD_PROGRAM)

$(OUTPUT)/libversion%.so: VARIANT = -shared -fPIC -DVERSION=$*
$(OUTPUT)/libversion%.so: programs/version.c
	$(BUILD_PROGRAM)
