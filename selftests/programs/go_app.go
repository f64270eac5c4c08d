// SPDX-License-Identifier: GPL-2.0

// Calls dup3(-1, 101) from main.probe. With an argument, it calls dup3(-1, 102) from goroutines
// whose stacks have been moved, while other goroutines have taken over the old ones.
package main

import (
	"os"
	"runtime"
	"syscall"
)

//go:noinline
func probe() bool {
	return syscall.Dup3(-1, 101, 0) != nil
}

//go:noinline
func bystander(depth int, never chan int) int {
	if depth == 0 {
		return <-never
	}
	return bystander(depth-1, never) + 1
}

//go:noinline
func grow(depth int, never chan int) byte {
	var room [1024]byte

	if depth > 0 {
		room[depth] = grow(depth-1, never)
		return room[depth/2]
	}
	for i := 0; i < 8; i++ {
		go bystander(20*i, never)
	}
	runtime.Gosched()
	syscall.Dup3(-1, 102, 0)
	return room[len(never)]
}

//go:noinline
func climber(done chan byte) {
	done <- grow(12, make(chan int))
}

func main() {
	probe()
	done := make(chan byte)
	for i := 0; i < 20 && len(os.Args) > 1; i++ {
		go climber(done)
		<-done
	}
}
