//! The line on a terminal that shows how long work is getting on.
//!
//! It appears once the work has taken a moment, and goes when the last copy of its bar is dropped.
//! All that is printed through `output` keeps out of its way.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use indicatif::{
    HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle, WeakProgressBar,
};

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(200);
/// A bar that is moved by [`set_share`] has so many steps.
pub(crate) const FINE: u64 = 1 << 20;

static LATEST: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// A bar for so many `steps` of about equal length, with an estimate of the time left.
pub(crate) fn bar(what: impl Into<String>, steps: u64) -> ProgressBar {
    show("{elapsed_precise} [{bar:20}] {left}{wide_msg}", what.into(), Some(steps))
}

/// A line for work whose end cannot be foreseen.
pub(crate) fn spinner(what: impl Into<String>) -> ProgressBar {
    show("{elapsed_precise} {spinner} {wide_msg}", what.into(), None)
}

/// Does `work` under a [`spinner`].
pub(crate) fn during<T>(what: impl Into<String>, work: impl FnOnce() -> T) -> T {
    let _shown = spinner(what);
    work()
}

/// Moves a bar of [`FINE`] steps to this share of its length.
pub(crate) fn set_share(bar: &ProgressBar, share: f64) {
    bar.set_position((share * FINE as f64) as u64);
}

/// Whether anybody would see a status line.
pub(crate) fn is_seen() -> bool {
    io::stderr().is_terminal()
}

/// Takes the line away while `print` runs, which must not move the bar.
pub(crate) fn aside<T>(print: impl FnOnce() -> T) -> T {
    match latest() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Takes the line away for good.
pub(crate) fn end() {
    latest().iter().for_each(ProgressBar::finish_and_clear);
}

fn latest() -> Option<ProgressBar> {
    LATEST.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.upgrade()
}

fn show(template: &str, what: String, steps: Option<u64>) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    let bar = ProgressBar::with_draw_target(steps, ProgressDrawTarget::hidden())
        .with_style(style.progress_chars("=> ").with_key("left", time_left))
        .with_message(what);
    if is_seen() {
        end();
        *LATEST.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
        let weak = bar.downgrade();
        _ = thread::Builder::new().spawn(move || {
            thread::sleep(DELAY);
            if let Some(bar) = weak.upgrade().filter(|bar| !bar.is_finished()) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(TICK);
            }
        });
    }
    bar
}

/// It goes by the pace from the start, since steps of different kinds often take turns.
fn time_left(state: &ProgressState, line: &mut dyn Write) {
    let share = f64::from(state.fraction());
    if let Ok(left) =
        Duration::try_from_secs_f64(state.elapsed().as_secs_f64() * (1.0 / share - 1.0))
    {
        _ = write!(line, "about {} left; ", HumanDuration(left.max(Duration::from_secs(1))));
    }
}
