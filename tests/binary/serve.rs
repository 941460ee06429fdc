//! `mocklord serve`: options, the log, signals and scarce resources.

use std::fs;
use std::net::TcpStream;
use std::process::Stdio;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::{Server, assert_has, ec2, element, exits_with, limited, mocklord};

const LAUNCH: &str = "RunInstances&MinCount=1&MaxCount=1&InstanceType=t3.micro&ImageId=ami-0123456789abcdef0";

fn with_variables(variables: &[(&str, &str)]) -> Server {
    Server::launch(mocklord(&[]).env("MOTO_PORT", "0").envs(variables.iter().copied())).unwrap()
}

#[test]
fn it_logs_each_change_and_refusal_on_one_line_and_stops_cleanly() {
    for signal in [Signal::INT, Signal::TERM] {
        let mut server = Server::start(&["--quota", "vpcs-per-region=2"]).unwrap();
        let created = ec2(&server, "CreateVpc&CidrBlock=10.0.0.0/16").unwrap();
        ec2(&server, "CreateVpc&CidrBlock=10.1.0.0/16").unwrap_err();
        ec2(&server, "DeleteVpc&VpcId=x%0Aforged%0D%C2%9B").unwrap_err();
        ec2(&server, "DescribeVpcs").unwrap();
        assert_eq!(server.stop(signal).unwrap(), Some(0));

        let log = server.log();
        let [change, quota, forged] = log.lines().collect::<Vec<_>>()[..] else {
            panic!("expected three lines in:\n{log}")
        };
        assert_has(change, &format!("ec2:CreateVpc created {}", element(&created, "vpcId")));
        assert_has(quota, "--quota vpcs-per-region=N");
        assert_has(forged, r"x\nforged\r\u{9b}");
    }
}

#[test]
fn flags_are_variables_too() {
    let gateway =
        |server: &Server| element(&ec2(server, "CreateInternetGateway").unwrap(), "internetGatewayId").to_owned();
    let server =
        with_variables(&[("MOCKLORD_SEED", "9"), ("MOCKLORD_PRETTY", "1"), ("MOCKLORD_SKIP_RULE", "zone,ami")]);
    assert_eq!(gateway(&server), gateway(&Server::start(&["--seed", "9"]).unwrap()));
    assert_has(&ec2(&server, LAUNCH).unwrap(), "\n  <");
    ec2(&with_variables(&[("MOCKLORD_LENIENT", "true")]), LAUNCH).unwrap();
}

#[test]
fn motos_variables_work() {
    let folder = TempDir::new().unwrap();
    let (images, recording) = (folder.path().join("amis.json"), folder.path().join("recording"));
    fs::write(&images, r#"[{"ami_id": "ami-0123456789abcdef0", "name": "ours"}]"#).unwrap();
    let server = with_variables(&[
        ("MOTO_ACCOUNT_ID", "111122223333"),
        ("MOTO_AMIS_PATH", images.to_str().unwrap()),
        ("MOTO_ENABLE_KEYPAIR_VALIDATION", "false"),
        ("MOTO_PRETTIFY_RESPONSES", "true"),
        ("MOTO_RECORDER_FILEPATH", recording.to_str().unwrap()),
    ]);
    assert_has(&ec2(&server, &format!("{LAUNCH}&KeyName=none")).unwrap(), "\n  <ownerId>111122223333");
    assert_has(&fs::read_to_string(recording).unwrap(), "RunInstances");

    let lax = ["MOTO_ENABLE_RECORDING", "MOTO_ENABLE_AMI_VALIDATION", "MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION"];
    let server = with_variables(&lax.map(|name| (name, "false")));
    ec2(&server, &LAUNCH.replace("micro", "mirco")).unwrap();
    assert!(!server.download_recording().unwrap().contains("RunInstances"));
}

#[test]
fn a_catalog_may_be_saved_by_powershell() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("catalog.json");
    let catalog = "\u{feff}{\r\n\"images\": [{\"id\": \"ami-0123456789abcdef0\", \"name\": \"ours\"}]\r\n}";
    fs::write(&path, catalog.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    ec2(&Server::start(&["--catalog", path.to_str().unwrap()]).unwrap(), LAUNCH).unwrap();

    fs::write(&path, "{\n\"imagez\": []}").unwrap();
    assert_has(&exits_with(2, mocklord(&["-p", "0", "--catalog"]).arg(&path)), "line 2");
}

#[test]
fn a_bad_start_names_its_cause() {
    let server = Server::start(&[]).unwrap();
    assert_has(
        &exits_with(2, &mut mocklord(&["-p", server.url().rsplit(':').next().unwrap()])),
        "cannot listen on 127.0.0.1",
    );
    assert_has(&exits_with(2, &mut mocklord(&["-p", "0", "--quota", "vpcs=9"])), "vpcs-per-region");
    assert_has(&exits_with(2, &mut mocklord(&["-p", "0", "--resume"])), "--recording");
    assert_has(&exits_with(2, mocklord(&[]).env("MOTO_PORT", "many")), "MOTO_PORT");
}

#[test]
fn idle_connections_give_way_when_file_descriptors_run_out() {
    let server = limited("-n 64", &[]);
    let address = server.url().trim_start_matches("http://");
    let _idle: Vec<_> = (0..150).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert_has(&ec2(&server, "CreateVpc&CidrBlock=10.0.0.0/16").unwrap(), "10.0.0.0/16");
}

#[test]
fn huge_numbers_and_patterns_cost_nothing() {
    let server = limited("-d 400000 && ulimit -t 10", &["--lenient"]);
    let refusal = |form: &str| ec2(&server, form).unwrap_err().to_string();
    assert_has(&refusal("CreateTags&Tag.4000000000.Key=a"), "list index");
    assert_has(&refusal(&LAUNCH.replace("Count=1", "Count=2000000000")), "400");
    let stars = format!("DescribeImages&Filter.1.Name=name&Filter.1.Value.1={}!", "*a".repeat(20_000));
    assert!(!ec2(&server, &stars).unwrap().contains("<imageId>"));
}

#[test]
fn a_log_that_nobody_reads_stalls_nothing() {
    use std::io::{BufRead, BufReader};

    let mut child = mocklord(&["-p", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    let url = format!("{}/?Action={}", line.split_whitespace().last().unwrap(), "A".repeat(900));
    let config = ureq::config::Config::builder().proxy(None).http_status_as_error(false);
    let agent = config.timeout_global(Some(std::time::Duration::from_secs(20))).build().new_agent();
    let statuses: Vec<_> =
        (0..200).map_while(|_| agent.get(&url).call().ok()).map(|reply| reply.status().as_u16()).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(statuses, [400; 200]);
}
