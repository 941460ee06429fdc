#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::*;

#[test]
fn a_patched_child_sees_time_pass_and_keeps_its_date() {
    let script = "import sys, time\nfor _ in sys.stdin: print(int(time.monotonic()), int(time.time()), flush=True)";
    let mut command = Command::new("python3");
    let mut child = command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut input = child.stdin.take().unwrap();
    let mut clocks = || -> Vec<u64> {
        input.write_all(b"\n").unwrap();
        lines.next().unwrap().unwrap().split(' ').map(|number| number.parse().unwrap()).collect()
    };
    let before = clocks();
    Patch::apply(child.id()).unwrap().skip(Duration::from_secs(36_000)).unwrap();
    let after = clocks();
    assert_eq!([0, 1].map(|clock| (after[clock] - before[clock]) / 3600), [10, 0]);
    drop(input);
    child.wait().unwrap();
}

#[test]
fn only_a_sleeping_process_is_waiting() {
    let is_waiting = |script: &str, looks: usize| {
        let mut child = Command::new("/bin/sh").args(["-c", script]).stdin(Stdio::piped()).spawn().unwrap();
        let family = Family { providers: vec![child.id()], terraforms: [].into(), servers: Vec::new() };
        let is_waiting = (0..looks).any(|_| family.is_waiting());
        child.kill().unwrap();
        child.wait().unwrap();
        is_waiting
    };
    assert!(is_waiting("read -r _", 1_000_000));
    assert!(!is_waiting("while :; do :; done", 200));
}
