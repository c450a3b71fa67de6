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
    let clean = "# two sets\np cube 900\n0 20\n0 18446744073709551615\n";
    let untidy =
        "\u{feff}P CUBE 900\r\n\r\n20,0,20,\r\n,,\r\n 0\t18446744073709551615 # last\r\n0;20;7";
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
    assert_eq!(dualize("", "").stdout, "\n");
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
fn bad_files_name_the_cause() {
    dualize("1 2\n3 x\n", "").assert_error(r#"line 2: "x" is not a whole number"#);
    dualize("p grid 3 3\n1 2\n", "").assert_error("levels, not sets");
    let singletons: String = (0..40_000).map(|i| format!("{i}\n")).collect();
    dualize(&singletons, "").assert_error("over the limit");
}
