//! The live recording as a file that outlives its server.

use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use rustix::process::Signal;
use serde_json::json;
use tempfile::TempDir;

use crate::{Server, assert_has, ec2, element, exits_with, limited, mocklord};

fn file(folder: &TempDir) -> String {
    folder.path().join("live.jsonl").display().to_string()
}

fn resume(folder: &TempDir) -> Server {
    Server::start(&["--recording", &file(folder), "--resume", "--lenient"]).unwrap()
}

fn create(server: &Server) -> Option<String> {
    ec2(server, "CreateInternetGateway").ok().map(|reply| element(&reply, "internetGatewayId").to_owned())
}

fn gateways(server: &Server) -> String {
    let reply = ec2(server, "DescribeInternetGateways").unwrap();
    reply.split_once("</requestId>").unwrap().1.to_owned()
}

#[test]
fn a_kill_during_concurrent_writes_loses_no_acknowledged_call() {
    let folder = TempDir::new().unwrap();
    let (server, acknowledged) = (resume(&folder), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                (0..5_000).map_while(|_| create(&server)).for_each(|id| acknowledged.lock().unwrap().push(id));
            });
        }
        for _ in (0..30_000).take_while(|_| acknowledged.lock().unwrap().len() < 200) {
            thread::sleep(Duration::from_millis(1));
        }
        server.signal(Signal::KILL).unwrap();
    });
    drop(server);

    let (found, acknowledged) = (gateways(&resume(&folder)), acknowledged.into_inner().unwrap());
    assert!(acknowledged.len() >= 200);
    acknowledged.iter().for_each(|id| assert_has(&found, id));
}

#[test]
fn a_torn_last_line_is_dropped_with_a_warning() {
    let folder = TempDir::new().unwrap();
    let server = resume(&folder);
    let (kept, torn) = (create(&server).unwrap(), create(&server).unwrap());
    drop(server);
    let bytes = fs::read(file(&folder)).unwrap();
    fs::write(file(&folder), &bytes[..bytes.len() - 30]).unwrap();

    let server = resume(&folder);
    assert_eq!(server.log().matches("dropped line 4").count(), 1, "{}", server.log());
    assert!(gateways(&server).contains(&kept) && !gateways(&server).contains(&torn));
    let later = create(&server).unwrap();
    drop(server);
    assert_has(&gateways(&resume(&folder)), &later);
}

#[test]
fn a_failed_write_fails_its_call_and_state_and_file_agree() {
    let folder = TempDir::new().unwrap();
    let server = limited("-f 8", &["--recording", &file(&folder), "--lenient"]);
    assert!((1..100).contains(&(0..100).map_while(|_| create(&server)).count()));
    assert_has(&ec2(&server, "CreateInternetGateway").unwrap_err().to_string(), "the recording cannot be written");
    let before = gateways(&server);
    drop(server);

    let server = resume(&folder);
    assert_eq!(gateways(&server), before);
    assert!(!server.log().contains("dropped"));
}

#[test]
fn a_recording_is_private_and_neither_shared_nor_overwritten() {
    let folder = TempDir::new().unwrap();
    let (server, path) = (resume(&folder), file(&folder));
    create(&server).unwrap();
    let content = fs::read(&path).unwrap();
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_has(&exits_with(2, &mut mocklord(&["-p", "0", "--recording", &path, "--resume"])), "another server");
    drop(server);
    assert_has(&exits_with(2, &mut mocklord(&["-p", "0", "--recording", &path])), "add --resume");
    assert_eq!(fs::read(&path).unwrap(), content);

    fs::write(&path, "my notes\n").unwrap();
    assert_has(&exits_with(2, &mut mocklord(&["-p", "0", "--recording", &path, "--resume"])), "line 1");
    assert_has(&exits_with(2, mocklord(&["-p", "0"]).env("MOTO_RECORDER_FILEPATH", &path)), "line 1");
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes\n");
}

#[test]
fn deployments_survive_a_kill_with_every_acknowledged_call() {
    let folder = TempDir::new().unwrap();
    let (server, acknowledged) = (resume(&folder), Mutex::new(Vec::new()));
    let call = |server: &Server, name: &str, action: &str| {
        server.get(&format!("/_deployments/{name}/?Version=2016-11-15&Action={action}"))
    };
    let deploy_and_use = |name: String| {
        server.post("/deployments/", &json!({"name": name, "spec": {"type": "mocklord"}}).to_string()).ok()?;
        server.post(&format!("/deployments/{name}/redeploy"), r#"{"seed": 7}"#).ok()?;
        let id = element(&call(&server, &name, "CreateInternetGateway").ok()?, "internetGatewayId").to_owned();
        Some((name, id))
    };
    thread::scope(|scope| {
        for writer in 0..4 {
            let done = (0..100).map_while(move |number| deploy_and_use(format!("job-{writer}-{number}")));
            scope.spawn(|| done.for_each(|pair| acknowledged.lock().unwrap().push(pair)));
        }
        for _ in (0..30_000).take_while(|_| acknowledged.lock().unwrap().len() < 20) {
            thread::sleep(Duration::from_millis(1));
        }
        server.signal(Signal::KILL).unwrap();
    });
    drop(server);

    let (server, acknowledged) = (resume(&folder), acknowledged.into_inner().unwrap());
    assert!(acknowledged.len() >= 20);
    for (name, id) in acknowledged {
        assert_has(&call(&server, &name, "DescribeInternetGateways").unwrap(), &id);
    }
    assert!(!server.get("/deployments/").unwrap().contains("failed"));
}
