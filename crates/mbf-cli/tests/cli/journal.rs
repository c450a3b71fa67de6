//! Paid answers are never lost, and never reused unasked.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{AB_OR_AC, Finished, Sandbox, eventually};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.test(AB_OR_AC);
    sandbox
}

fn assert_no_repeats(calls: &[String]) {
    assert_eq!(calls.iter().collect::<HashSet<_>>().len(), calls.len());
}

#[test]
fn the_printed_command_resumes_and_the_default_journal_goes_at_the_end() {
    for first in [
        r#""$MBF" learn --json --max-queries=3 --vars "a,b,c,it's \$x" -- sh test.sh {}"#,
        r#"printf 'a\nb\nc\n' | "$MBF" learn --json --max-queries 3 --vars-file - -- sh test.sh {}"#,
    ] {
        let sandbox = sandbox();
        let mut run = sandbox.shell(first);
        run.stopped("budget");
        while run.status == Some(3) {
            run = sandbox.shell(run.stderr.lines().last().unwrap());
        }
        assert_eq!(run.causes(), ["a b", "a c"]);
        assert_no_repeats(&sandbox.calls());
        assert!(sandbox.list("state/mbf").is_empty());
    }
}

#[test]
fn a_new_run_reuses_nothing_unasked() {
    let sandbox = sandbox();
    sandbox.learn("--vars a,b,c --max-queries 3").stopped("budget");
    assert_eq!(sandbox.learn("--vars a,b,c").stopped("complete")["reused"], 0);
    sandbox.learn("--vars a,b,c --max-queries 3 --no-journal").stopped("budget");
    assert_eq!(sandbox.list("state/mbf").len(), 1);
}

#[test]
fn without_a_state_folder_answers_are_still_kept() {
    let sandbox = sandbox();
    sandbox.write("state", "");
    let stopped = sandbox.learn("--vars a,b,c --max-queries 3");
    let journal = std::path::PathBuf::from(stopped.stopped("budget")["journal"].as_str().unwrap());
    let resumed = sandbox.learn(&format!("--vars a,b,c --journal {}", journal.display()));
    assert_eq!(resumed.causes(), ["a b", "a c"]);
    assert_eq!(resumed.stopped("complete")["reused"], 3);
    assert!(!journal.exists());
}

#[test]
fn the_journal_of_another_job_is_refused_until_it_is_adopted() {
    let sandbox = sandbox();
    sandbox.learn("--vars a,b,c --journal j --tag v1").causes();
    let before = sandbox.read("j");
    sandbox.learn("--vars a,b --journal j --tag v1").assert_error("run's variables");
    sandbox.learn("--vars a,b,c --journal j --tag v2").assert_error("run's tag");
    sandbox
        .mbf("learn --vars a,b,c --journal j --tag v1 -- true {}")
        .assert_error("--adopt-journal");
    sandbox.learn("--vars a,b,c --journal j --tag v1 --save j").assert_error("it is the journal");
    assert_eq!(sandbox.read("j"), before);
    for options in ["--tag v1", "--tag v2 --adopt-journal", "--tag v2"] {
        let run = sandbox.learn(&format!("--vars a,b,c --journal j {options}"));
        assert_eq!(run.stopped("complete")["queries"], 0);
    }
}

#[test]
fn a_second_writer_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.test("until [ -e go ]; do sleep 0.01; done");
    let first = sandbox.start("learn --json --vars a --journal j --timeout 60 -- sh test.sh {}");
    eventually(|| !sandbox.calls().is_empty());
    let second = sandbox.learn("--vars a --journal j");
    sandbox.write("go", "");
    Finished::from(first).stopped("complete");
    second.assert_error("in use");
}

#[test]
fn a_wrong_answer_can_be_retracted() {
    let sandbox = sandbox();
    sandbox.write("old.csv", "a,b,c,result\n0,1,0,fail\n");
    let run = sandbox.learn("--vars a,b,c --journal j --import old.csv --audit 8");
    assert!(!run.stopped("conflict")["resume"].as_str().unwrap().contains("--import"));
    sandbox.learn("--vars a,b,c --journal j --retract z").assert_error("unknown name");
    let run = sandbox.learn(r#"--vars a,b,c --journal j --retract '["b"]'"#);
    assert_eq!(run.causes(), ["a b", "a c"]);
    assert!(!run.stderr.contains("  b\n"));
    sandbox.learn("--vars a,b,c --journal new --retract a,b").assert_error("no answer at {a, b}");
}

#[test]
fn a_full_disk_stops_the_run_and_loses_only_the_call_in_flight() {
    let sandbox = sandbox();
    let learn = "learn --json --vars a,b,c,d,e,f,g,h --audit 40 --journal j -- sh test.sh {}";
    let run = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 1; exec \"$MBF\" {learn}"));
    run.stopped("interrupted");
    run.assert_error("cannot use the journal");
    let paid = sandbox.calls().len();
    // A line that lacks only its line break still holds its answer.
    let reused = &sandbox.mbf(learn).stopped("complete")["reused"];
    assert!(*reused == paid - 1 || *reused == paid, "{reused} of {paid}");
}

/// The stream notes each question before it answers. When it gets the next one, mbf has used the
/// last answer, so that answer must never be asked for again.
#[test]
fn two_hundred_kills_lose_no_answer() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let learn = "learn --json --vars a,b,c,d,e,f,g,h,i --find failing --audit 0 \
                 --learner dualize-advance --journal j --stream -- sh stream";
    let mut kills = 0;
    while kills < 200 {
        let sandbox = Sandbox::new();
        sandbox.write(
            "stream",
            r#"while read -r point; do
                echo "$point" >> calls; [ -z "$used" ] || echo "$used" >> used; used=$point
                case $point in *,*,*,*) echo fail;; *) echo pass;; esac
            done"#,
        );
        loop {
            let asked = sandbox.read("calls").len();
            let mut child = sandbox.start(learn);
            // A quarter of the kills fall into the start, while the journal is opened.
            if rng.random_ratio(3, 4) {
                eventually(|| {
                    sandbox.read("calls").len() > asked || child.try_wait().unwrap().is_some()
                });
            }
            sleep(Duration::from_micros(rng.random_range(0..2000)));
            child.kill().unwrap();
            let run = Finished::from(child);
            let used = sandbox.read("used");
            let journal = sandbox.read("j");
            let kept: HashSet<_> =
                journal.lines().filter_map(|line| line.split(' ').nth(1)).collect();
            assert!(used.lines().all(|point| kept.contains(point)));
            if run.status.is_some() {
                assert_eq!(run.causes().len(), 126);
                assert_no_repeats(&used.lines().map(String::from).collect::<Vec<_>>());
                break;
            }
            kills += 1;
        }
    }
}

#[test]
fn a_result_that_nobody_read_keeps_its_journal() {
    let sandbox = Sandbox::new();
    sandbox.test("until [ -e go ]; do sleep 0.01; done; ! on a");
    let mut child = sandbox.start("learn --json --vars a,b -- sh test.sh {}");
    drop(child.stdout.take());
    sandbox.write("go", "");
    let stderr = child.wait_with_output().unwrap().stderr;
    let paid = sandbox.calls().len();
    let again = sandbox.shell(String::from_utf8(stderr).unwrap().lines().last().unwrap());
    assert_eq!(again.causes(), ["a"]);
    assert_eq!(sandbox.calls().len(), paid);
    assert!(sandbox.list("state/mbf").is_empty());
}
