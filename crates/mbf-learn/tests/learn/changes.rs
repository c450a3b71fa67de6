//! The changes between two versions of a file.

use mbf_learn::{Changes, Error};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn names(good: impl AsRef<[u8]>, bad: impl AsRef<[u8]>) -> Vec<String> {
    let changes = Changes::between(good.as_ref(), bad.as_ref()).unwrap();
    changes.list().iter().map(|change| change.name.clone()).collect()
}

fn mix(good: &[u8], bad: &[u8], on: &[&str]) -> Vec<u8> {
    let changes = Changes::between(good, bad).unwrap();
    changes.mix(&changes.domain().point(on).unwrap())
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_ends_are_the_two_files_byte_for_byte() {
    let parts: [&[u8]; 12] =
        [b"a", b"b=1", b"b=2", b" ", b"\n", b"\n", b"\n", b"\r\n", b"\r", b"\xe9", b"f(", b")"];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..3000 {
        let [good, bad] = [(); 2].map(|()| {
            let len = rng.random_range(0..14);
            let text = Vec::from_iter((0..len).map(|_| *parts.choose(&mut rng).unwrap())).concat();
            match rng.random_range(0..8) {
                0 => ["\u{feff}".as_bytes(), &text].concat(),
                1 => utf16(&String::from_utf8_lossy(&text)),
                _ => text,
            }
        });
        let changes = Changes::between(&good, &bad).unwrap();
        assert_eq!(changes.mix(&changes.domain().bottom()), good, "{bad:?}");
        assert_eq!(changes.mix(&changes.domain().top()), bad, "{good:?}");
    }
}

#[test]
fn neighbouring_settings_are_paired_by_name() {
    let (good, bad) = ("a==1\nb==1\nd>=1\nport 80\n", "b==2\nc==1\nd>=2\nport 81\nx\n");
    let expected =
        ["remove a==1", "b==1 -> b==2", "add c==1", "d>=1 -> d>=2", "port 80 -> port 81", "add x"];
    assert_eq!(names(good, bad), expected);
    let mixture = mix(good.as_bytes(), bad.as_bytes(), &["add c==1", "remove a==1"]);
    assert_eq!(mixture, b"b==1\nc==1\nd>=1\nport 80\n");
}

#[test]
fn a_block_of_code_is_one_change() {
    let bad = "x = 1\nif x:\n    f()\n\ng(1,\n2)\nend\n";
    assert_eq!(names("x = 1\nend\n", bad), ["add if x: f()", "add g(1, 2)"]);
    assert_eq!(names("f();\n", "g();\nh();\n"), ["f(); -> g(); h();"]);
    assert_eq!(names("a\nb\n", "x\na\nx\nb\n"), ["add x", "add x#2"]);
}

#[test]
fn a_setting_stays_in_its_section() {
    let (short, long) = (b"a=1\n", b"a=1\nb=1\n[lint]\nc=1\n\nd=1\n");
    for changes in [Changes::between(short, long), Changes::between(long, short)] {
        let changes = changes.unwrap();
        let mixtures = changes.domain().points().map(|point| changes.mix(&point));
        let mixtures = Vec::from_iter(mixtures.map(|text| String::from_utf8(text).unwrap()));
        assert!(mixtures.iter().all(|text| text.contains("[lint]") || !text.contains(['c', 'd'])));
        assert_eq!(mixtures.len(), 10);
    }
}

#[test]
fn the_form_of_a_file_is_a_change_of_its_own() {
    let (good, bad) = (b"a=1\n\xe9\nb=1", b"\xef\xbb\xbfa=1\r\n\xe9\r\nb=2\r\nc\r\n");
    let form = ["byte-order mark", "line endings", "final newline"];
    assert_eq!(names(good, bad), [&["b=1 -> b=2", "add c"][..], &form].concat());
    assert_eq!(mix(good, bad, &["add c"]), b"a=1\n\xe9\nb=1\nc");
    assert_eq!(mix(good, bad, &["line endings"]), b"a=1\r\n\xe9\r\nb=1");
    let (good, bad) = (utf16("é=1\r\nb=1\r\n"), utf16("é=2\r\nb=2\r\n"));
    assert_eq!(mix(&good, &bad, &["é=1 -> é=2"]), utf16("é=2\r\nb=1\r\n"));
}

#[test]
fn a_binary_file_is_refused() {
    assert!(matches!(Changes::between(b"a", b"a\0"), Err(Error::NotText("bad"))));
}
