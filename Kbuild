# SPDX-License-Identifier: GPL-2.0

# One line, in place of a compiler's hundred. "make clean" comes here with no configuration.
ifdef CONFIG_MODULES
lacking := $(strip $(foreach option,TRACEPOINTS DEBUG_FS GLOB NLS, \
	$(if $(CONFIG_$(option)),,CONFIG_$(option))))
$(if $(lacking),$(error sysbeauty needs a kernel with $(lacking)))
$(if $(CONFIG_X86_64)$(CONFIG_ARM64),,$(error sysbeauty needs an x86-64 or arm64 kernel))
$(if $(filter 3.% 4.% $(addprefix 5.,0 1 2 3 4 5 6 7 8 9),$(VERSION).$(PATCHLEVEL)), \
	$(error sysbeauty needs Linux 5.10 or later))
endif

obj-m := sysbeauty.o
sources := $(wildcard $(addprefix $(src)/module/,*.c */*.c */*/*.c))
# Before that header, what io_uring's tracepoints pass was private.
uring_types := $(wildcard $(srctree)/include/linux/io_uring_types.h)
sources := $(filter-out %/uring_$(if $(uring_types),absent,hooks).c,$(sources))
sysbeauty-y := $(patsubst $(src)/%.c,%.o,$(sort $(sources)))

ccflags-y := -I$(src)/module -I$(obj) -include $(obj)/later_abi.h
# A header declares this function whether or not modules may call it.
ccflags-y += $(shell grep -qsw dentry_open_nonotify $(objtree)/Module.symvers && \
		     echo -DSB_HAVE_OPEN_NONOTIFY)
# Older kernels ask for C89.
ccflags-y += -std=gnu11
# As for the kernel's own tracers. It also spares ftrace a slow search of our symbols at load.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_module/main.o := -DSB_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION=//p' $(src)/dkms.conf)"'

# Tables that scripts/generate/NAME.sh makes from the target kernel's headers.
generated := features.h later_abi.h syscall_numbers.h ioctl_names.h
targets += $(generated)
clean-files := $(generated)

quiet_cmd_generate = GEN     $@
      cmd_generate = $(CONFIG_SHELL) $< $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
		     $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) >$@

$(addprefix $(obj)/,$(generated)): $(obj)/%.h: $(src)/scripts/generate/%.sh FORCE
	$(call if_changed,generate)

$(addprefix $(obj)/,$(sysbeauty-y)): $(obj)/features.h $(obj)/later_abi.h
$(obj)/later_abi.h: $(src)/scripts/generate/later_abi.txt
$(obj)/module/syscalls/table.o: $(obj)/syscall_numbers.h
$(obj)/ioctl_names.h: $(wildcard $(src)/scripts/generate/ioctl_*)
$(obj)/module/decode/ioctl/command.o: $(obj)/ioctl_names.h
