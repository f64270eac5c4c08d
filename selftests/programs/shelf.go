// SPDX-License-Identifier: GPL-2.0
// Usage: shelf [IDLE_GOROUTINES [PORT]]
//
// Goroutines that wait in many ways, two in a deadlock. One reads from PORT, unless that is -1.
// Once all are waiting, it prints the addresses of what they wait on, and its own dump of them.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

var (
	stock, orders sync.Mutex
	prices        sync.RWMutex
	bothHoldOne   sync.WaitGroup
	results       = make(chan int)
)

func restock(first, second *sync.Mutex) {
	first.Lock()
	bothHoldOne.Done()
	bothHoldOne.Wait()
	second.Lock()
}

func report(n int) {
	results <- n
}

func fetch(socket *os.File) {
	socket.Read(make([]byte, 1))
}

func work(jobs chan int) {
	select {
	case <-jobs:
	case <-time.After(time.Hour):
	}
}

func number(index, otherwise int) int {
	if len(os.Args) > index {
		otherwise, _ = strconv.Atoi(os.Args[index])
	}
	return otherwise
}

func connect(port int) (int, *os.File) {
	fds, _ := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if port > 0 {
		fds[0], _ = syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		syscall.Connect(fds[0], &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}})
	}
	syscall.SetNonblock(fds[0], true)
	return fds[0], os.NewFile(uintptr(fds[0]), "socket")
}

func main() {
	var never sync.WaitGroup
	fd, socket := connect(number(2, 0))
	dump := make([]byte, 1<<16)

	bothHoldOne.Add(2)
	never.Add(1)
	prices.Lock()
	go restock(&stock, &orders)
	go restock(&orders, &stock)
	go prices.RLock()
	go report(1)
	if number(2, 0) >= 0 {
		go fetch(socket)
	}
	go time.Sleep(time.Hour)
	for i := number(1, 3); i > 0; i-- {
		go work(make(chan int))
	}
	time.Sleep(500 * time.Millisecond)
	fmt.Printf("%p %p %p %p %#x\n%s\nready\n", &stock, &orders, &prices, results, fd,
		dump[:runtime.Stack(dump, true)])
	never.Wait()
}
