//! Files and lists of variables are read as they were meant, or refused.

use crate::sandbox::Sandbox;

#[test]
fn levels_reach_the_command_as_written() {
    let toml = "[[variable]]\nname = 'v'\nlevels = [3.9, 3.10, 0o644, 1e3]";
    let json = r#"{"variables": [{"name": "v", "levels": [3.9, 3.10, "0o644", 1e3]}]}"#;
    for space in [toml, json] {
        let sandbox = Sandbox::new();
        sandbox.write("space", space);
        sandbox.test("on v=3.9");
        let run = sandbox.learn("--space space");
        let levels = &run.stopped("complete")["domain"]["variables"][0]["levels"];
        assert_eq!(levels.to_string(), r#"["3.9","3.10","0o644","1e3"]"#);
        assert_eq!(run.causes(), ["v=3.10"]);
    }
}

#[test]
fn a_range_that_counts_down_is_reported_by_its_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("space", "[[variable]]\nname = 'memory'\nrange = [512, 64]\nstep = 64");
    sandbox.test("! on memory=64 && ! on memory=128");
    sandbox.mbf("learn --space space --save r -- sh test.sh {}").assert_prints("memory <= 128\n");
    sandbox.mbf("explain r").assert_prints("keep memory at 192 or above");
}

#[test]
fn no_call_breaks_a_rule_in_either_format() {
    let toml = "[[variable]]\nname = 'a'\nrequires = ['b']\n[[variable]]\nname = 'b'\nrequires = ['a']\n\
                [[variable]]\nname = 'c'\nexcludes = ['a']\n[[variable]]\nname = 'd'";
    let json = r#"{"variables": [{"name": "a", "requires": ["b"]}, {"name": "b", "requires": ["a"]},
                  {"name": "c", "excludes": ["a"]}, {"name": "d"}]}"#;
    for (space, options) in [(toml, ""), (json, ""), (toml, "--general")] {
        let sandbox = Sandbox::new();
        sandbox.write("space", space);
        sandbox.test("! { on d && { on a || on c; }; }");
        sandbox.learn(&format!("--space space --save r.json {options}")).stopped("complete");
        for call in sandbox.calls() {
            let has = |name| call.contains(name);
            assert!(has('a') == has('b') && !(has('a') && has('c')), "{call}");
        }
        sandbox.mbf("eval r.json a,b,d c,d a,b d").assert_prints("fail\nfail\npass\npass");
        sandbox.mbf("eval r.json a,b,c").assert_error(r#""c" excludes "a""#);
    }
}

#[test]
fn unknown_keys_are_errors() {
    let sandbox = Sandbox::new();
    sandbox.test("! on a");
    for space in [
        r#"{"variables": [{"name": "a", "require": ["b"]}]}"#,
        r#"{"variables": [{"name": "a"}], "rule": []}"#,
        "[[variable]]\nname = 'a'\nlevel = [1, 2]",
    ] {
        sandbox.write("space", space);
        sandbox.learn("--space space").assert_error("unknown field");
    }
    sandbox.learn("--vars a --save r.json").stopped("complete");
    sandbox.write("r.json", sandbox.read("r.json").replace("unconfirmed_true", "unconfirmed"));
    sandbox.mbf("eval r.json a").assert_error("unknown field");
}

#[test]
fn a_list_that_is_no_list_starts_no_run() {
    let sandbox = Sandbox::new();
    sandbox.test("true");
    for (text, message) in [
        ("\n", "there are no variables"),
        ("a,b,c,d\n", "write a name a line"),
        ("a b c\n", "write a name a line"),
        ("[[variable]]\nname = 'a'\n", "--space"),
    ] {
        sandbox.write("names", text);
        sandbox.learn("--vars-file names").assert_error(message);
    }
    sandbox.learn("--vars names").assert_error("use --vars-file");
    sandbox.learn("--vars 'a;b'").assert_error("put commas");
    sandbox.write("space", "");
    sandbox.learn("--space space").assert_error("has no variables");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_repeated_name_is_a_variable_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("passes", "fold\ninline\nfold\n");
    sandbox.test(r#"case "$*" in *"inline fold") exit 1;; esac"#);
    let run = sandbox.learn("--vars-file passes");
    assert_eq!(run.stopped("complete")["minimal_true"].to_string(), r#"[["inline","fold#2"]]"#);
    assert!(sandbox.calls().iter().any(|call| call.trim() == "fold inline fold"));
}

#[test]
fn options_act_or_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.test("! on a");
    assert_eq!(sandbox.learn("--vars a --general --learner hansel").status, Some(2));
    sandbox.learn("--vars a --tag -O2").stopped("complete");
}

#[test]
fn a_prior_or_a_near_name_leads_to_the_cause_sooner() {
    let entry = |i| format!("[[variable]]\nname = 'f{}/t{i}'\n", i / 2);
    let plain = String::from_iter((0..256).map(entry));
    let calls = |space: &str, options: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("space", space);
        sandbox.test("! on f50/t100");
        let run = sandbox.learn(&format!("--space space --audit 0 {options}"));
        assert_eq!(run.causes(), ["f50/t100"]);
        sandbox.calls().len()
    };
    let weighted = plain.replace("t100'\n", "t100'\nprior = 1000\n");
    assert!(calls(&weighted, "").max(calls(&plain, "--near f50/t101x")) < calls(&plain, ""));
}
