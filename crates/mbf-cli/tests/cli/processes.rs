//! Timeouts, crashes, signals and children.

use std::fs::File;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Finished, Sandbox, eventually};

/// Leaves a grandchild that holds the pipe `alive` open for as long as it lives.
const LINGER: &str = "exec 3>>alive; sleep 600 & echo >> started";

fn with_pipe() -> (Sandbox, File) {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo alive");
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let pipe = rustix::fs::open(sandbox.path("alive"), flags, Mode::empty());
    (sandbox, pipe.unwrap().into())
}

/// A pipe is at its end once no process holds it for writing.
fn assert_none_left(pipe: &File) {
    eventually(|| rustix::io::read(pipe, &mut [0]) == Ok(0));
}

#[test]
fn a_child_left_running_neither_blocks_nor_survives() {
    let (sandbox, pipe) = with_pipe();
    sandbox.test(&format!("{LINGER}; ! on a"));
    assert_eq!(sandbox.learn("--vars a,b").causes(), ["a"]);
    assert_none_left(&pipe);
}

#[test]
fn a_timeout_ends_the_group_and_is_no_answer() {
    let (sandbox, pipe) = with_pipe();
    sandbox.test(&format!("trap '' TERM; {LINGER}; wait"));
    let run = sandbox.learn("--vars a,b --timeout 0.2 --journal j");
    run.stopped("oracle_error");
    run.assert_error("timed out after 200ms");
    assert_eq!(sandbox.read("j").lines().count(), 1);
    assert_none_left(&pipe);
}

#[test]
fn a_timeout_can_be_given_a_meaning() {
    let sandbox = Sandbox::new();
    // The status with which it leaves after the timeout must not count.
    sandbox.test("trap 'exit 1' TERM; sleep 600 & wait");
    let learn = |meaning| sandbox.learn(&format!("--vars a --timeout 20ms --on-timeout {meaning}"));
    assert_eq!(learn("fail").causes(), [""]);
    assert!(learn("pass").causes().is_empty());
    learn("skip").stopped("skipped");
}

#[test]
fn a_stream_that_never_reads_a_long_question_times_out() {
    let sandbox = Sandbox::new();
    sandbox.write("names", "x".repeat(1 << 20));
    let run = sandbox.mbf(
        "learn --json --vars-file names --timeout 20ms --on-timeout fail --stream -- sleep 600",
    );
    assert_eq!(run.causes(), [""]);
}

#[test]
fn a_crash_is_no_answer_unless_it_is_given_a_meaning() {
    let sandbox = Sandbox::new();
    for crash in ["kill -KILL $$", "exit 139"] {
        sandbox.test(&format!("if on b; then {crash}; fi"));
        sandbox.learn("--vars a,b").assert_error("--on-crash");
        assert_eq!(sandbox.learn("--vars a,b --on-crash fail").causes(), ["b"]);
    }
    sandbox
        .write("stream", "while read x; do case $x in *b*) kill -KILL $$;; esac; echo pass; done");
    let run = sandbox.mbf("learn --json --vars a,b,c --on-crash fail --stream -- sh stream");
    assert_eq!(run.causes(), ["b"]);
}

#[test]
fn any_status_can_be_given_a_meaning() {
    let sandbox = Sandbox::new();
    sandbox.test("on b && exit 255; exit 2");
    sandbox.learn("--vars a,b --on-crash fail").assert_error("--on-status 255=fail");
    assert_eq!(sandbox.learn("--vars a,b --on-status 255=fail --on-status 2=pass").causes(), ["b"]);
    sandbox.learn("--vars a,b --on-status 255=fail --on-status 2=error").stopped("oracle_error");
}

#[test]
fn a_signal_gives_the_partial_result_and_leaves_no_child() {
    for (signal, options) in [
        (Signal::INT, ""),
        (Signal::TERM, "--jobs 3 --on-crash fail"),
        (Signal::INT, "--general"),
        (Signal::TERM, "--stream"),
    ] {
        let (sandbox, pipe) = with_pipe();
        let hang = format!("trap 'exit 1' TERM; {LINGER}; wait");
        sandbox.test(&match options {
            "--stream" => format!("read x; echo fail; read x; echo pass; read x; {hang}"),
            _ => format!("[ $# = 0 ] && exit 0; [ $# = 4 ] && exit 1; {hang}"),
        });
        let child =
            sandbox.start(&format!("learn --json --vars a,b,c,d {options} -- sh test.sh {{}}"));
        eventually(|| sandbox.path("started").exists());
        kill_process(Pid::from_child(&child), signal).unwrap();
        let run = Finished::from(child);
        let journal = sandbox.read(run.stopped("interrupted")["journal"].as_str().unwrap());
        assert_eq!((run.status, journal.lines().count()), (Some(130), 1 + 2), "{options}");
        assert_none_left(&pipe);
    }
}

#[test]
fn a_command_that_waits_for_the_terminal_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.test("kill -TTIN $$");
    sandbox.learn("--vars a").assert_error("tried to use the terminal");
}

#[test]
fn a_closed_output_is_no_error() {
    let sandbox = Sandbox::new();
    for arguments in ["learn --vars a,b -- false {}", "completions bash"] {
        let mut child = sandbox.start(arguments);
        drop((child.stdout.take(), child.stderr.take()));
        assert!(child.wait().unwrap().success());
    }
    sandbox.mbf("completions zsh").assert_prints("--on-timeout");
}
