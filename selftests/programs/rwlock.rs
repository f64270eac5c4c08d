// SPDX-License-Identifier: GPL-2.0

//! An RwLock with a reader, a writer that waits, and a reader that waits behind it.
use std::{sync::RwLock, thread, time::Duration};

static LOCK: RwLock<()> = RwLock::new(());

fn main() {
    let _held = LOCK.read();
    thread::spawn(|| drop(LOCK.write()));
    while LOCK.try_read().is_ok() {
        thread::sleep(Duration::from_millis(10));
    }
    thread::spawn(|| drop(LOCK.read()));
    thread::sleep(Duration::from_secs(1000));
}
