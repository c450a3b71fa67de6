use serde_json::{Value, json};

use crate::sandbox::{Finished, Sandbox};

fn dualize(text: &str, options: &str) -> Finished {
    let sandbox = Sandbox::new();
    sandbox.write("sets", text);
    sandbox.mbf(&format!("dualize sets {options}"))
}

fn as_json(text: &str, options: &str) -> Value {
    serde_json::from_str(&dualize(text, &format!("--json {options}")).stdout).unwrap()
}

#[test]
fn transversals_keep_the_numbers_of_the_file_however_it_was_saved() {
    let clean = "# two sets\n0 20\n0 18446744073709551615\n";
    let untidy = "\u{feff}\r\n20,0,20,\r\n,,\r\n 0\t18446744073709551615#last\r\n0;20;7";
    for text in [clean, untidy] {
        let listed = dualize(text, "").stdout;
        let mut lines: Vec<_> = listed.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, ["0", "20 18446744073709551615"]);
        assert_eq!(dualize(text, "--count").stdout, "2\n");
        assert_eq!(as_json(text, "--count"), json!({"transversals": 2}));
        assert_eq!(as_json(text, "")["sets"].as_array().unwrap().len(), 2);
    }
    assert_eq!(as_json("3\n1\n", ""), json!({"sets": [[1, 3]], "transversals": 1}));
}

#[test]
fn no_sets_have_the_empty_transversal() {
    assert_eq!(dualize("", "").stdout, "{}\n");
    assert_eq!(as_json("# nothing\n", ""), json!({"sets": [[]], "transversals": 1}));
}

#[test]
fn a_huge_result_is_counted_exactly_and_listed_lazily() {
    let sandbox = Sandbox::new();
    sandbox.write("sets", (0..100).map(|i| format!("{i} {}\n", i + 100)).collect::<String>());
    sandbox.mbf("dualize sets --count").assert_prints(&(1u128 << 100).to_string());
    assert_eq!(sandbox.shell(r#""$MBF" dualize - < sets | head -n 3"#).stdout.lines().count(), 3);
}

#[test]
fn a_size_limit_passes_over_the_larger_transversals() {
    let sets: String = (1..=200).map(|i| format!("0 {i} {}\n", i + 200)).collect();
    assert_eq!(dualize(&sets, "--max-size 199").stdout, "0\n");
    assert_eq!(as_json(&sets, "--max-size 0"), json!({"sets": [], "transversals": 0}));
    assert_eq!(dualize("1 2\n1 3\n2 4\n", "--max-size 2 --count").stdout, "3\n");
}

#[test]
fn sets_too_many_to_list_can_still_be_counted() {
    let singletons: String = (0..40_000).map(|i| format!("{i}\n")).collect();
    dualize(&singletons, "").assert_error("over the limit");
    assert_eq!(dualize(&singletons, "--count").stdout, "1\n");
}

/// The lines of the listing, sorted.
#[track_caller]
fn listed(text: &str) -> Vec<String> {
    let run = dualize(text, "");
    assert_eq!(run.status, Some(0), "{text:?}: {}", run.stderr);
    let mut lines: Vec<_> = run.stdout.lines().map(String::from).collect();
    lines.sort_unstable();
    lines
}

#[test]
fn each_format_is_read_by_its_own_rules() {
    for text in [
        "# note\nP CUBE 9\n3 4\n3 5\n",
        "c a 5\" note\np cnf 5 2\n3 4 0\ncomment\n3 5 0\n",
        "p cnf 5 2\n3\n4 0 3 5\n0\n%\n0\n",
        "p htd 5 2\n2 3 4\nc\n1 3 5\n",
        "c 1 2\np hs 5 2\n3 4\n\n3 5\n",
        "p td 5 2\n3 4\n3 5\n",
        "c no problem line\n3 4\n3 5\n",
        "{3, 4}\n{3, 5}\n",
        "\"3\",\"4\",\"\"\n\"3\",\"5\",\"\"\n",
        "3,4.0,\n3,,5.0\n",
        "[[3, 4], [3, 5]]",
    ] {
        assert_eq!(listed(text), ["3", "4 5"], "{text:?}");
    }
    assert!(listed("p cnf 1 2\n1 0\n0\n").is_empty());
}

#[test]
fn elements_can_have_names() {
    assert_eq!(listed("pump valve\npump C# # spare\n"), ["C# valve", "pump"]);
    for text in ["fan\na b\na c", "{fan}\na,b\na,c"] {
        assert_eq!(listed(text), ["a fan", "b c fan"]);
    }
    assert_eq!(listed("c d\np c\n"), ["c", "d p"]);
    for text in ["main pump, valve\nfan belt", "\"main pump\" valve\n\"fan belt\""] {
        assert_eq!(listed(text), ["\"fan belt\" \"main pump\"", "\"fan belt\" valve"]);
    }
    assert_eq!(as_json("b\na", ""), json!({"sets": [["a", "b"]], "transversals": 1}));
}

#[test]
fn dualizing_twice_gives_the_sets_back() {
    let long = "long".repeat(20);
    let names = ["#1", "1e3", "7", "[x]", "a # b", "a,b", "c", &long, "p", "say \"x\":", "{}"];
    let apart = names.map(|name| [name]);
    for sets in [json!([]), json!([[]]), json!([[0], [1, 2]]), json!([names]), json!(apart)] {
        for option in ["", "--json"] {
            let dual = dualize(&sets.to_string(), option).stdout;
            let mut back = as_json(&dual, "")["sets"].take();
            back.as_array_mut()
                .unwrap()
                .sort_by_key(|set| (set[0].as_str().map(String::from), set[0].as_u64()));
            assert_eq!(back, sets, "{dual}");
        }
    }
}

#[test]
fn bad_files_name_the_cause() {
    for (text, message) in [
        ("1 2\n3 x\n", r#"line 2: "x" is not a whole number"#),
        ("col1,col2\n1,2\n", r#"line 1: "col1" is not a whole number"#),
        ("c 1\n1 2\n", r#"line 1: "c" is not a whole number"#),
        ("1 200;5\n", "one number or several"),
        ("#N/A,2\n1,2\n", "line 1"),
        ("sep=,\na,b\n", "line 1: cannot read"),
        (r#"{"sets":[[1]],"set":[]}"#, "unknown field `set`"),
        ("p grid 3 3\n1 2\n", "levels, not sets"),
        ("p wcnf 2 1\n9 1 2 0\n", "remove the line"),
        ("p hs 3 3\n1 2\n2 3\n", "declares 3 sets, but there are 2"),
        ("p cnf 3 1\n1 2 0\n3 0\n", "declares 1 sets, but there are 2"),
        ("p cnf 3 1\n1 2\n", "does not end in 0"),
        ("p cnf 3 1\n1 -2 0\n", "negated"),
        ("c note\n1 2 0\n3 0\n", "look like DIMACS"),
        ("p htd 3 2\n1 2\n1 3\n", "line 3: a row of `p htd` starts with a number of its own"),
        ("p hs 3 1\n1 4\n", "line 2: the `p` line declares the elements 1 to 3, not 4"),
        ("p cube 3\n0 1\n", "not 0"),
        ("p cube 3\n1\np cube 3\n", "line 3: a `p` line must come first"),
        ("pump valve\npump,fan\n", "line 1: \"pump valve\" could be one name or several"),
        ("\"pump valve\nfan\n", "line 1: cannot read"),
        ("source,target\na,b\nb,c\n", "line 1: \"source,target\" looks like a heading"),
        ("Cut sets\n\npump valve\npump fan\n", "looks like a heading"),
        ("Cut sets of the plant\npump valve\npump fan\n", "looks like a heading"),
        ("e1(a,b)\n", "line 1: cannot read"),
        (r#"{"transversals":2}"#, "missing field `sets`"),
    ] {
        dualize(text, "").assert_error(message);
    }
}

#[test]
fn a_few_elements_among_many_are_all_printed() {
    let wide: String = (1..1100).map(|i| format!("{i} ")).collect();
    let mut expected = Vec::from_iter((1..1100).map(|i| format!("0 {i} 1100")));
    expected.sort_unstable();
    assert_eq!(listed(&format!("0\n{wide}\n1100\n")), expected);
}
