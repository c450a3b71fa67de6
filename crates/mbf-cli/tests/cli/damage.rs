//! Damaged files give an error or a result, and never a panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::sandbox::{Finished, Sandbox};

const SPACE: &str = "[[variable]]\nname = \"a\"\n[[variable]]\nname = \"b\"\nrequires = [\"a\"]\n\
                     [[variable]]\nname = \"n\"\nrange = [2, 8]\nstep = 3\n";
const TABLE: &str = "a,b,n,result\n1,1,5,fail\n\"off\",0,2,pass\n1,0,8,skip\n";
const NO_CALLS: &str = "--no-journal --max-queries 0";

/// Writes damaged copies of `original` to `damaged`, and passes on each run that gave a result.
fn damage(sandbox: &Sandbox, original: &str, arguments: &str, check: impl Fn(&Finished)) {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"0129-\"[]{},=<\n ab"[..])];
    let edits = prop::collection::vec((any::<Index>(), 0..8, byte), 1..3);
    let config = Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&edits, |edits| {
        let mut bytes = Vec::from(original);
        for (index, kind, byte) in edits {
            let at = index.index(bytes.len());
            match kind {
                0 => bytes.truncate(at + 1),
                1 | 2 => bytes.insert(at, byte),
                3 if at > 0 => _ = bytes.remove(at),
                4 => bytes.extend_from_within(at..),
                _ => bytes[at] = byte,
            }
        }
        sandbox.write("damaged", bytes);
        let run = sandbox.mbf(arguments);
        match run.status {
            Some(1) => prop_assert!(run.stderr.contains("error: ") && run.stdout.is_empty()),
            Some(0 | 3..=5) => check(&run),
            other => prop_assert!(false, "{other:?}: {}", run.stderr),
        }
        Ok(())
    });
    result.unwrap();
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("space", SPACE);
    sandbox
        .write("stream", "while read x; do case $x in *b*) echo fail;; *) echo pass;; esac; done");
    sandbox
}

fn prints_json(run: &Finished) {
    serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap();
}

#[test]
fn damaged_variables() {
    for (option, text) in [
        ("--space", SPACE),
        ("--poset", "a < b\nb < c\na < d\ne\n"),
        ("--vars-file", "\u{feff}a\r\nb\r\né\r\n"),
    ] {
        let arguments = format!("learn --json {NO_CALLS} {option} damaged -- true {{}}");
        damage(&sandbox(), text, &arguments, prints_json);
    }
}

#[test]
fn damaged_tables() {
    let arguments = format!("learn --json {NO_CALLS} --space space --import damaged -- true {{}}");
    damage(&sandbox(), TABLE, &arguments, prints_json);
}

#[test]
fn damaged_results() {
    let sandbox = sandbox();
    for option in ["", "--general"] {
        let run =
            sandbox.mbf(&format!("learn --json {option} --space space --stream -- sh stream"));
        damage(&sandbox, &run.stdout, "diagram damaged", |run| run.assert_prints("digraph"));
    }
}

#[test]
fn a_damaged_journal_never_gives_a_wrong_result() {
    let sandbox = sandbox();
    let arguments = "learn --json --space space --journal damaged --stream -- sh stream";
    sandbox.mbf(arguments).causes();
    let journal = sandbox.read("damaged");
    sandbox.write("damaged", journal.replace('\n', "\r"));
    sandbox.mbf(arguments).assert_error("line 1 of the journal");
    damage(&sandbox, &journal, arguments, |run| assert_eq!(run.causes(), ["a b n=2"]));
}
