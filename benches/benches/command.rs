//! What the `mbf` binary adds to a call, against starting the same process directly; and eight
//! jobs against one.

use std::env;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use mbf_learn::Saved;

const CALLS: u64 = 500;
const VARIABLES: &str = "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z";

/// Seven causes and 128 maximal passing points, at 20 ms a call.
const SLOW_STREAM: &str = "while read -r point; do sleep 0.02; case $point in
    *a*b* | *c*d* | *e*f* | *g*h* | *i*j* | *k*l* | *m*n*) echo fail;; *) echo pass;; esac; done";

/// Cargo gives a benchmark no binary from another package.
fn build_mbf() -> PathBuf {
    succeed(Command::new(env!("CARGO")).args(["build", "--release", "--package", "mbf-cli"]));
    env::current_exe().unwrap().ancestors().nth(3).unwrap().join("release/mbf")
}

fn succeed(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs `mbf learn` with its default journal, and gives the number of its calls.
fn learn(mbf: &Path, arguments: &[&str]) -> u64 {
    let mut command = Command::new(mbf);
    command.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let result = succeed(command.args(["learn", "--json", "--vars", VARIABLES]).args(arguments));
    serde_json::from_str::<Saved>(&result).unwrap().outcome.counts.queries
}

fn overhead(criterion: &mut Criterion, mbf: &Path) {
    let mut group = criterion.benchmark_group("call");
    group.throughput(Throughput::Elements(CALLS)).sampling_mode(SamplingMode::Flat);
    group.bench_function("baseline: start the process", |bencher| {
        bencher.iter(|| (0..CALLS).all(|_| Command::new("true").status().unwrap().success()));
    });
    // Nothing fails, so nearly all calls are checks.
    let audit = CALLS.to_string();
    for (name, command) in [
        ("arguments", &["--", "true", "{}"][..]),
        ("file", &["--", "true", "{file}"]),
        ("stream", &["--stream", "--", "sh", "-c", "while read -r point; do echo pass; done"]),
    ] {
        let arguments = [&["--audit", &audit], command].concat();
        group.throughput(Throughput::Elements(learn(mbf, &arguments)));
        group.bench_function(name, |bencher| bencher.iter(|| learn(mbf, black_box(&arguments))));
    }
}

fn jobs(criterion: &mut Criterion, mbf: &Path) {
    let mut group = criterion.benchmark_group("jobs");
    group.sampling_mode(SamplingMode::Flat);
    for jobs in ["1", "8"] {
        let arguments = ["--jobs", jobs, "--stream", "--", "sh", "-c", SLOW_STREAM];
        let mut calls = None;
        group.bench_function(jobs, |bencher| bencher.iter(|| calls = Some(learn(mbf, &arguments))));
        calls.inspect(|calls| println!("{calls} calls\n"));
    }
}

fn main() {
    let mut criterion = (Criterion::default().sample_size(10))
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let mbf = build_mbf();
    overhead(&mut criterion, &mbf);
    jobs(&mut criterion, &mbf);
    criterion.final_summary();
}
