//! Situations that trip up bisection tools.

use std::fs;

use mbf_learn::Algorithm;
use serde_json::json;

use crate::sandbox::{AB_OR_AC, Sandbox, points};

#[test]
fn every_learner_finds_both_causes_and_counts_its_calls() {
    for learner in Algorithm::ALL {
        for (script, causes) in [("! on a && ! on d", ["a", "d"]), (AB_OR_AC, ["a b", "a c"])] {
            let sandbox = Sandbox::new();
            sandbox.test(script);
            let run = sandbox.learn(&format!("--vars a,b,c,d --learner {learner}"));
            assert_eq!(run.causes(), causes, "{learner}");
            assert_eq!(run.stopped("complete")["queries"], sandbox.calls().len());
        }
    }
}

#[test]
fn jobs_run_side_by_side_each_with_its_number() {
    let sandbox = Sandbox::new();
    // No call ends until two have begun.
    sandbox.test(&format!(
        "touch job$MBF_JOB; until [ -e job1 -a -e job2 ]; do sleep 0.01; done; {AB_OR_AC}"
    ));
    let run = sandbox.learn("--vars a,b,c,d,e,f --jobs 4 --timeout 60");
    assert_eq!(run.causes(), ["a b", "a c"]);
    assert_eq!(run.stopped("complete")["queries"], sandbox.calls().len());
}

#[test]
fn constant_outcomes_have_no_cause_or_the_empty_one() {
    let sandbox = Sandbox::new();
    for variables in ["a", "a,b,c"] {
        assert!(
            sandbox
                .mbf(&format!("learn --json --vars {variables} -- true {{}}"))
                .causes()
                .is_empty()
        );
        assert_eq!(
            sandbox.mbf(&format!("learn --json --vars {variables} -- false {{}}")).causes(),
            [""]
        );
    }
    let run = sandbox.mbf("learn --vars a -- true {}");
    run.assert_prints("no cause, it passes everywhere");
    assert_eq!(run.stderr.matches("it passes with everything on, and with nothing on").count(), 1);
    assert!(sandbox.list("tmp").is_empty());
}

#[test]
fn turning_things_on_can_make_it_pass() {
    let sandbox = Sandbox::new();
    sandbox.test("on a && on b || on c");
    let run = sandbox.learn("--vars a,b,c,d");
    assert_eq!(run.stopped("complete")["find"], "passing");
    assert_eq!(run.causes(), ["a b", "c"]);
    assert_eq!(sandbox.learn("--vars a,b,c,d --find passing").causes(), ["a b", "c"]);
    sandbox.learn("--vars a,b,c,d --find failing").stopped("conflict");
}

#[test]
fn a_failure_that_another_variable_hides_is_a_conflict() {
    for (culprit, cure) in [("a", "b"), ("b", "a"), ("f", "c"), ("d", "e")] {
        let sandbox = Sandbox::new();
        sandbox.test(&format!("! on {culprit} || on {cure}"));
        let result = sandbox.learn("--vars a,b,c,d,e,f").stopped("conflict");
        let has = |key, name| result["conflict"][key].as_array().unwrap().contains(&json!(name));
        assert!(has("true_at", culprit) && !has("true_at", cure) && has("false_at", cure));
        assert_eq!(result["dnf"], json!([{"on": [culprit], "off": [cure]}]));
    }
}

#[test]
fn no_call_breaks_a_rule() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "space.toml",
        r#"variable = [
            { name = "net" },
            { name = "tls", requires = ["net"] },
            { name = "load", levels = ["low", "mid", "high"] },
        ]"#,
    );
    sandbox.test("on tls && ! on net && exit 200; ! on tls || on load=low");
    for options in ["--audit 100", "--jobs 3"] {
        let run = sandbox.learn(&format!("--space space.toml {options}"));
        assert_eq!(run.causes(), ["net tls load=mid"]);
    }
}

#[test]
fn ten_thousand_long_names_need_a_file() {
    let sandbox = Sandbox::new();
    let name = |i| format!("{i:05}-{}", "x".repeat(700));
    sandbox.write("names", (0..10_000).map(|i| name(i) + "\n").collect::<String>());
    let run = sandbox.mbf("learn --json --no-journal --vars-file names -- true {}");
    run.stopped("oracle_error");
    run.assert_error("{file}");
    let run = sandbox.mbf(
        "learn --json --no-journal --audit 0 --vars-file names -- sh -c '! grep -q ^00777- {file}'",
    );
    assert_eq!(run.causes(), [name(777)]);
}

#[test]
fn odd_names_stay_text() {
    let names = ["a b", "it's \"x\"", "k=v", "$(touch hit)", "{}", "{file}", "-n", "*", "é\\t,"];
    let sandbox = Sandbox::new();
    sandbox.write("names", names.join("\n") + "\n");
    sandbox.write("line", json!(names).to_string() + "\n");
    for command in [
        r#"-- sh -c 'printf "%s\n" "$@" | { ! cmp -s - names; }' sh {}"#,
        r#"-- sh -c 'file=${1#@}; ! cmp -s "${file}" names' sh @{file}"#,
        r#"--stream -- sh -c 'read -r all < line; while read -r point; do
            [ "$point" = "$all" ] && echo fail || echo pass; done'"#,
    ] {
        let run = sandbox.mbf(&format!("learn --json --vars-file names {command}"));
        assert_eq!(run.causes(), [names.join(" ")]);
    }
    assert!(!sandbox.path("hit").exists());
}

#[test]
fn a_loud_command_that_reads_its_input_finishes_and_its_output_stays() {
    let sandbox = Sandbox::new();
    sandbox.test("cat; head -c 3000000 /dev/zero; echo oops >&2; ! on a");
    let result = sandbox.learn("--vars a,b").stopped("complete");
    let log = fs::read_to_string(format!("{}/last-fail.log", result["logs"].as_str().unwrap()));
    let log = log.unwrap();
    assert!(log.len() > 3_000_000 && log.contains("oops\n\nmbf: fail at [\"a\""));

    sandbox.test("echo said $*; ! on a");
    let queries = [0, 1].map(|_| {
        sandbox.learn("--vars a,b --log-dir logs").stopped("complete")["queries"].as_u64().unwrap()
    });
    assert_eq!(sandbox.list("logs").len() as u64, queries[0] + queries[1]);
    assert!(sandbox.read("logs/00001-fail.log").starts_with("said a b\n"));
    assert!(sandbox.learn("--vars a,b --show-output").stderr.contains("said a b\n"));
}

#[test]
fn a_command_that_cannot_work_is_explained() {
    let sandbox = Sandbox::new();
    for (command, message) in [
        ("no-such-program {}", "not found in PATH"),
        ("'make test' {}", "no shell is used"),
        ("sh -c no-such-program sh {}", "status 127"),
    ] {
        let run = sandbox.mbf(&format!("learn --json --vars a,b -- {command}"));
        assert_eq!(run.stopped("oracle_error")["queries"], 1);
        run.assert_error(message);
    }
    sandbox.mbf("learn --vars a,b -- sh -c 'echo {}'").assert_error("no way to see the point");
    assert!(sandbox.list("state/mbf").is_empty());
}

#[test]
fn a_program_alone_gets_the_tokens() {
    // `test` passes with one argument, and fails with none.
    assert_eq!(Sandbox::new().mbf("learn --json --vars a -- test").causes(), ["a"]);
}

#[test]
fn a_stream_that_goes_wrong_is_an_error_and_its_answers_stay() {
    for (ending, message) in [
        ("exit 0", "exited with status 0 without an answer"),
        ("sleep 600 & echo why >&2; exit 3", "| why"),
        ("kill -KILL $$", "SIGKILL"),
        ("echo maybe; sleep 600", "printed \"maybe\""),
        ("printf 'pass\\npass\\n'; sleep 600", "one line for each point"),
        ("cat /dev/zero", "the stream printed"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "stream",
            format!("read x; echo FAIL; read x; printf 'pass\\r\\n'; read x; {ending}"),
        );
        let run = sandbox.mbf("learn --json --vars a,b,c --journal j --stream -- sh stream");
        assert_eq!(run.stopped("oracle_error")["queries"], 3);
        run.assert_error(message);
        assert_eq!(sandbox.read("j").lines().count(), 1 + 2);
    }
}

#[test]
fn a_failure_in_two_runs_of_ten_gives_the_right_cause() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "stream",
        r#"state=$1; while read -r point; do
            state=$(( (state * 1103515245 + 12345) % 2147483648 )); roll=$(( state / 65536 % 10 ))
            case $point in *b*e*) [ $roll -lt 2 ] && echo fail && continue;; esac; echo pass
        done"#,
    );
    for seed in 1..=3 {
        for option in ["--fail-rate 0.2 --confidence 0.999", "--repeats 50"] {
            let run =
                format!("learn --json --vars a,b,c,d,e,f {option} --stream -- sh stream {seed}");
            assert_eq!(sandbox.mbf(&run).causes(), ["b e"]);
        }
    }
}

#[test]
fn a_vote_outweighs_wrong_answers_of_both_kinds() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "stream",
        r#"n=0; while read -r point; do
            case $point in *b*e*) fails=1;; *) fails=0;; esac
            [ $(( fails ^ (n % 11 == 0) )) = 1 ] && echo fail || echo pass; n=$((n + 1))
        done"#,
    );
    let run = sandbox.mbf("learn --json --vars a,b,c,d,e,f --error-rate 0.1 --stream -- sh stream");
    assert_eq!(run.causes(), ["b e"]);
    sandbox.learn("--vars a --error-rate 0.7").assert_error("error rate must be");
}

#[test]
fn skipped_points_are_worked_around_or_listed() {
    let sandbox = Sandbox::new();
    sandbox.test(&format!("[ \"$*\" = 'a b c' ] && exit 125; {AB_OR_AC}"));
    assert_eq!(sandbox.learn("--vars a,b,c").causes(), ["a b", "a c"]);

    sandbox.test(&format!("[ \"$*\" = 'a b' ] && exit 125; {AB_OR_AC}"));
    let result = sandbox.learn("--vars a,b,c --journal j").stopped("skipped");
    assert_eq!(points(&result["minimal_true"]), ["a c"]);
    assert_eq!(points(&result["untestable"]), ["a b"]);
    let run = sandbox.mbf("learn --vars a,b,c --journal j -- sh test.sh {}");
    run.assert_prints("Only these skipped points are undecided:\n  {a, b}\n");

    sandbox.test(AB_OR_AC);
    assert_eq!(sandbox.learn("--vars a,b,c --journal j --retry-skipped").causes(), ["a b", "a c"]);
}

#[test]
fn budgets_give_partial_results() {
    let sandbox = Sandbox::new();
    sandbox.test(AB_OR_AC);
    assert_eq!(
        sandbox.learn("--vars a,b,c,d --max-queries 3 --jobs 8").stopped("budget")["queries"],
        3
    );
    assert_eq!(sandbox.calls().len(), 3);
    sandbox.learn("--vars a,b,c,d --time-limit 1ns").stopped("budget");
    let run = sandbox.mbf("learn --vars a,b,c,d --max-queries 2 -- sh test.sh {}");
    run.assert_prints("Incomplete: the budget ran out");
    run.assert_prints("14 of the 16 points");
}

#[test]
fn people_get_each_cause_once_and_a_verdict() {
    let sandbox = Sandbox::new();
    sandbox.test(AB_OR_AC);
    let run = sandbox.mbf("learn --vars a,b,c -- sh test.sh {}");
    let mut lines: Vec<_> = run.stdout.lines().take_while(|line| !line.is_empty()).collect();
    assert!(lines.pop().unwrap().starts_with("This assumes"));
    assert!(lines.pop().unwrap().starts_with("Complete: 2 causes and no other."));
    lines[1..].sort();
    assert_eq!(lines, ["Minimal sets that make the command fail:", "  a and b", "  a and c"]);
}
