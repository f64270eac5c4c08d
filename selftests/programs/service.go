// SPDX-License-Identifier: GPL-2.0
// Goroutines that queue for a mutex, which the kernel never sees.
package main

import (
	"sync"
	"syscall"
	"time"
)

type Cache struct{ lock sync.Mutex }

//go:noinline
func (cache *Cache) flush() {
	cache.lock.Lock()
	syscall.RawSyscall(syscall.SYS_DUP3, 0, 101, 0)
	time.Sleep(50 * time.Millisecond)
	cache.lock.Unlock()
}

func main() {
	var group sync.WaitGroup
	cache := &Cache{}

	for i := 0; i < 4; i++ {
		group.Add(1)
		go func() {
			cache.flush()
			group.Done()
		}()
	}
	group.Wait()
}
