//! Reading a person's choice.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anyhow::Result;

use crate::interrupt::on_interrupt;
use crate::output;

pub(super) struct Prompt {
    /// `None` stands for the end of the input, and for Ctrl-C.
    lines: Receiver<Option<Vec<u8>>>,
    pub(super) interrupted: Arc<AtomicBool>,
}

impl Prompt {
    pub(super) fn new() -> Result<Self> {
        let (typed, lines) = mpsc::sync_channel(0);
        let signalled = typed.clone();
        let interrupted = on_interrupt(move || _ = signalled.send(None))?;
        thread::Builder::new().spawn(move || {
            let read = io::stdin().lock().split(b'\n').map_while(Result::ok);
            read.map(Some).chain([None]).try_for_each(|line| typed.send(line))
        })?;
        Ok(Self { lines, interrupted })
    }

    /// Asks until the reply is one of the words or its first letter. `None` means quit.
    pub(super) fn choose<T: Copy>(&self, question: &str, choices: &[(&str, T)]) -> Option<T> {
        let choices = choices.iter().map(|&(word, choice)| (word, Some(choice)));
        let choices: Vec<_> = choices.chain([("quit", None)]).collect();
        let menu: Vec<_> =
            choices.iter().map(|(word, _)| format!("[{}]{}", &word[..1], &word[1..])).collect();
        while !self.interrupted.load(Ordering::SeqCst) {
            _ = write!(io::stderr(), "{question} {}: ", menu.join(" "));
            let Ok(Some(line)) = self.lines.recv() else { break };
            let reply = String::from_utf8_lossy(&line).trim().to_lowercase();
            let is_meant = |word: &str| reply == word || reply == word[..1];
            if let Some(&(_, choice)) = choices.iter().find(|(word, _)| is_meant(word)) {
                return choice;
            }
            output::note("Type one of the letters in brackets, then Enter.");
        }
        output::note("");
        None
    }
}
