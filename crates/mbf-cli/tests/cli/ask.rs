//! `mbf ask`, and what can be done with a saved result.

use crate::sandbox::{AB_OR_AC, Finished, Sandbox};

/// The cases come in a fixed order with one variable: on, then off.
fn ask(sandbox: &Sandbox, replies: &str, options: &str) -> Finished {
    sandbox.write("replies", replies.replace(' ', "\n"));
    sandbox.shell(&format!("\"$MBF\" ask -q 'Lend?' {options} < replies"))
}

#[test]
fn it_ends_with_rules_in_plain_language() {
    let sandbox = Sandbox::new();
    let run = ask(&sandbox, "what YES n", "--vars 'steady income'");
    assert!(run.stderr.contains("Case 1\n  steady income  yes\nLend? [y]es"), "{}", run.stderr);
    run.assert_prints("The answer is yes with\n  steady income\nIn every other case it is no.\n");
    ask(&sandbox, "n y", "--vars debt").assert_prints("The answer is no with\n  debt\n");
    sandbox.write("space", "variable = [{ name = 'pay', levels = ['low', 'mid', 'high'] }]");
    ask(&sandbox, "y n y", "--space space").assert_prints("  pay: mid to high\n");
    assert!(sandbox.list("state/mbf").is_empty());
}

#[test]
fn undo_asks_again_even_after_quit_and_resume() {
    let sandbox = Sandbox::new();
    assert_eq!(ask(&sandbox, "u n u y n", "--vars a --json").causes(), ["a"]);
    let stopped = ask(&sandbox, "n q", "--vars a --json").stopped("interrupted");
    sandbox.write("replies", "u\ny\nn\n");
    let run = sandbox.shell(&format!("{} < replies", stopped["resume"].as_str().unwrap()));
    assert_eq!(run.causes(), ["a"]);
    assert_eq!(run.stopped("complete")["queries"], 2);
}

#[test]
fn a_skipped_case_stays_undecided() {
    let sandbox = Sandbox::new();
    ask(&sandbox, "y s", "--vars a --save r")
        .assert_prints("skipped points are undecided:\n  nothing on");
    assert_eq!(sandbox.mbf("eval r a ''").stdout, "yes\nundecided\n");
}

#[test]
fn of_two_conflicting_answers_one_is_asked_again() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "a,b,result\nno,no,no\nyes,yes,no\nyes,no,yes\nno,yes,no\n");
    let options = "--vars a,b --import old.csv --json";
    ask(&sandbox, "q", options).stopped("conflict");
    assert_eq!(ask(&sandbox, "2 y", options).causes(), ["a"]);
}

#[test]
fn a_saved_result_answers_for_new_cases_and_can_be_drawn() {
    let sandbox = Sandbox::new();
    sandbox.test(AB_OR_AC);
    let run = sandbox.learn("--vars a,b,c --save r");
    assert_eq!(run.stdout, sandbox.read("r"));
    assert_eq!(sandbox.mbf(r#"eval r a,b '["b","c"]'"#).stdout, "fail\npass\n");
    sandbox.mbf("eval r z").assert_error("unknown name \"z\"");
    sandbox.write("new.csv", "id;c;b;a\n\"x;1\";1;0;1\ny;1;1;0\n");
    let table = sandbox.mbf("eval r --cases new.csv").stdout;
    assert_eq!(table, "id;c;b;a;predicted\n\"x;1\";1;0;1;fail\ny;1;1;0;pass\n");

    let dot = sandbox.mbf("diagram r").stdout;
    let count = |text| dot.matches(text).count();
    assert_eq!(
        [count("\\nfail"), count("\\npass"), count("->"), count("peripheries=2")],
        [3, 5, 12, 4]
    );
    sandbox.learn("--vars a,b,c,d,e,f,g,h,i,j,k --save r").causes();
    sandbox.mbf("diagram r").assert_error("too many to draw");
}

#[test]
fn a_result_that_cannot_be_saved_costs_no_call() {
    let sandbox = Sandbox::new();
    sandbox.test("true");
    sandbox.learn("--vars a --save missing/r").assert_error("cannot write missing/r");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_slip_is_asked_again_unless_checks_are_off() {
    let sandbox = Sandbox::new();
    let run = ask(&sandbox, "n n y", "--vars a");
    assert!(run.stderr.contains("once more.\n\nCase 3\n  a  yes\nLend?"), "{}", run.stderr);
    assert!(run.stderr.contains("You had said no to this case."));
    run.assert_prints("The answer is yes with\n  a\n");
    ask(&sandbox, "n n y", "--vars a --audit 0").assert_prints("always no");
    let hurried = ask(&sandbox, "n n q", "--vars a --json");
    assert!(hurried.causes().is_empty() && hurried.stderr.contains("not all double-checked"));
}
