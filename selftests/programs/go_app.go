// SPDX-License-Identifier: GPL-2.0

// Calls dup3(-1, 101) from main.probe.
package main

import "syscall"

//go:noinline
func probe() bool {
	return syscall.Dup3(-1, 101, 0) != nil
}

func main() {
	probe()
}
