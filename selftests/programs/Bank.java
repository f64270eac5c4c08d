// SPDX-License-Identifier: GPL-2.0
// Usage: Bank [IDLE_THREADS]. Threads that wait in many ways, four of them in two deadlocks.
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class Bank {
	static final Bank savings = new Bank(), checking = new Bank();
	static final Lock vault = new ReentrantLock(), till = new ReentrantLock();
	static final ReadWriteLock rates = new ReentrantReadWriteLock();
	static final Object mail = new Object();
	static final Phaser allHoldOne = new Phaser(4);
	static volatile long sum;

	static void transfer(Bank source, Bank target) {
		synchronized (source) {
			allHoldOne.arriveAndAwaitAdvance();
			synchronized (target) {
				sum++;
			}
		}
	}

	static void open(Lock first, Lock second) {
		first.lock();
		allHoldOne.arriveAndAwaitAdvance();
		second.lock();
	}

	static void count(Bank bank) {
		synchronized (bank) {
			sum++;
		}
	}

	// It becomes hot first, so that it waits in compiled code, with count() inlined.
	static void audit(Bank[] banks) {
		for (Bank bank : banks)
			count(bank);
	}

	static void awaitMail() throws InterruptedException {
		synchronized (mail) {
			mail.wait();
		}
	}

	static void deliver() throws InterruptedException {
		synchronized (mail) {
			mail.notify();
			Thread.sleep(1000000);
		}
	}

	interface Job {
		void run() throws Exception;
	}

	static Thread start(String name, Job job) throws InterruptedException {
		Thread thread = new Thread(() -> {
			try {
				job.run();
			} catch (Exception e) {
				throw new IllegalStateException(e);
			}
		}, name);

		thread.start();
		while (thread.getState() == Thread.State.RUNNABLE)
			Thread.sleep(1);
		return thread;
	}

	public static void main(String[] arguments) throws Exception {
		int idle = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 2;
		Bank[] others = { new Bank(), new Bank() };

		for (int i = 0; i < 30000; i++)
			audit(others);
		((ThreadPoolExecutor)Executors.newFixedThreadPool(idle)).prestartAllCoreThreads();
		Thread first = start("transfer-from-savings", () -> transfer(savings, checking));
		Thread second = start("transfer-from-checking", () -> transfer(checking, savings));
		start("open-the-vault-first", () -> open(vault, till));
		start("open-the-till-first", () -> open(till, vault));
		while (first.getState() != Thread.State.BLOCKED || second.getState() != first.getState())
			Thread.sleep(1);
		start("auditor \u5e33\u7c3f", () -> audit(new Bank[] { others[0], savings }));
		start("recipient", Bank::awaitMail);
		start("postman", Bank::deliver);
		start("forgetful", () -> rates.writeLock().lock()).join();
		start("reader", () -> rates.readLock().lock());
		System.out.println("ready");
		first.join();
	}
}
