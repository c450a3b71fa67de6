//! Default runs on commands that are flaky, have exceptions, skip regions or change.

use serde_json::json;

use crate::sandbox::{AB_OR_AC, Finished, Sandbox, points};

const VARS: &str = "--vars a,b,c,d,e,f,g,h,i,j";

fn in_words(sandbox: &Sandbox, options: &str) -> Finished {
    sandbox.mbf(&format!("learn {VARS} {options} -- sh test.sh {{}}"))
}

#[test]
fn the_verdict_says_what_was_assumed() {
    let sandbox = Sandbox::new();
    sandbox.test(AB_OR_AC);
    let assumed = "This assumes that the command always gives the same answer, and that turning \
                   more on never makes it pass;";
    in_words(&sandbox, "").assert_prints(assumed);
    in_words(&sandbox, "--audit 0").assert_prints(&format!("{assumed} no call checked that."));
}

#[test]
fn a_flaky_command_is_called_so_and_ends_complete() {
    let sandbox = Sandbox::new();
    sandbox.test("on c || exit 0; echo >> fails; [ $(($(wc -l < fails) % 3)) = 0 ]");
    let run = sandbox.learn(VARS);
    assert_eq!(run.causes(), ["c"]);
    assert!(run.stopped("complete")["flaky"]["fail_rate"].as_f64().unwrap() < 0.95);
    assert!(run.stderr.contains("The command is flaky"), "{}", run.stderr);
}

#[test]
fn an_exception_is_named_and_its_rules_can_be_applied() {
    let sandbox = Sandbox::new();
    sandbox.test("! { on b && ! on g; }");
    let run = in_words(&sandbox, "--fails-with a,b,c --save r.json");
    assert_eq!(run.status, Some(5));
    run.assert_prints("Exception: it seems that it fails with b, but not once g is on.");
    run.assert_prints("wherever it was tried:\n  b and not g\nSampled, not proved: ");
    assert_eq!(sandbox.mbf("eval r.json b b,g").stdout, "fail\npass\n");
}

#[test]
fn a_region_comes_with_the_lines_that_declare_it() {
    let sandbox = Sandbox::new();
    sandbox.test(&format!("{{ on d && on e || {{ on b && ! on f; }}; }} && exit 125; {AB_OR_AC}"));
    let result = sandbox.learn(VARS).stopped("skipped");
    assert_eq!(points(&result["minimal_true"]), ["a b f", "a c"]);
    let regions = result["untestable_when"].as_array().unwrap();
    assert!(regions.contains(&json!({"on": ["d", "e"], "off": []})));
    assert!(regions.contains(&json!({"on": ["b"], "off": ["f"]})));
    let run = in_words(&sandbox, "");
    run.assert_prints("Untestable whenever d and e.");
    run.assert_prints("  [[variable]]\n  name = \"b\"\n  requires = [\"f\"]");
}

#[test]
fn a_fix_between_two_runs_is_a_change_and_the_advice_starts_afresh() {
    let sandbox = Sandbox::new();
    sandbox.test(AB_OR_AC);
    sandbox.learn(&format!("{VARS} --journal j --max-queries 15")).stopped("budget");
    sandbox.test("true");
    let run = sandbox.learn(&format!("{VARS} --journal j"));
    run.stopped("changed");
    assert_eq!(run.status, Some(7));
    in_words(&sandbox, "--journal j").assert_prints("and now passes there.");
    sandbox.test("! on j");
    assert_eq!(sandbox.resume(&run).causes(), ["j"]);
}
