//! Stopping cleanly on Ctrl-C and its kin.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{process, thread};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// How long a command may take to end by itself before it is killed.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

/// The exit status after an interruption, as shells report Ctrl-C.
pub(crate) const INTERRUPTED: u8 = 130;

/// At the first signal to stop, sets the flag that it returns and calls `wake`. A signal that comes
/// when the commands have had their time to end exits at once.
pub(crate) fn on_interrupt(wake: impl FnOnce() + Send + 'static) -> Result<Arc<AtomicBool>> {
    let mut numbers = vec![SIGINT, SIGTERM, SIGQUIT];
    // A handler would undo `nohup`, which also takes the terminal away.
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        numbers.push(SIGHUP);
    }
    let flag = Arc::default();
    for &number in &numbers {
        signal_hook::flag::register(number, Arc::clone(&flag))?;
    }
    let mut signals = Signals::new(numbers)?;
    thread::Builder::new().spawn(move || {
        signals.forever().next();
        wake();
        // Busy jobs end first, and idle streams after them.
        thread::sleep(2 * GRACE + GRACE / 4);
        signals.pending().for_each(drop);
        signals.forever().next();
        process::exit(INTERRUPTED.into());
    })?;
    Ok(flag)
}
