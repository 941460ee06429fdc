//! Advancing the clock, and recordings of a bad day.

use mocklord_engine::inventory::stable::differences;
use mocklord_engine::recording::Existing;
use mocklord_engine::sandbox::Settings;
use mocklord_wire::time::Timestamp;
use tempfile::TempDir;

use crate::fixtures::{Aws, Config, Json, database, json};

fn clock(aws: &Aws) -> Json {
    aws.http("GET", "/moto-api/clock", &[], b"").json()
}

#[test]
fn a_terminated_instance_is_forgotten_after_an_hour() {
    let aws = Aws::start();
    let id = aws.new_instance(json!({}));
    aws.ok("TerminateInstances", json!({"InstanceIds": [id]}));
    aws.advance_clock("50m");
    assert_eq!(aws.instance_state(&id), "terminated");
    aws.advance_clock("600");
    aws.refused("DescribeInstances", json!({"InstanceIds": [id]}), "InvalidInstanceID.NotFound");
}

#[test]
fn a_secret_and_a_key_go_when_their_recovery_windows_end() {
    let aws = Aws::start();
    let key = aws.kms_key();
    aws.ok("ScheduleKeyDeletion", json!({"KeyId": key, "PendingWindowInDays": 10}));
    aws.ok("CreateSecret", json!({"Name": "login"}));
    aws.ok("DeleteSecret", json!({"SecretId": "login", "RecoveryWindowInDays": 7}));
    aws.advance_clock("6d");
    aws.refused("CreateSecret", json!({"Name": "login"}), "InvalidRequestException");
    aws.advance_clock("1d");
    aws.ok("CreateSecret", json!({"Name": "login"}));
    aws.ok("DescribeKey", json!({"KeyId": key}));
    aws.advance_clock("3d");
    aws.refused("DescribeKey", json!({"KeyId": key}), "NotFoundException");
}

#[test]
fn what_is_pending_takes_effect_in_the_maintenance_window() {
    let aws = Aws::start();
    aws.ok("CreateDBInstance", database(json!({"PreferredMaintenanceWindow": "wed:10:00-wed:10:30"})));
    // To the start of a Thursday, as the epoch was.
    let now: Timestamp = clock(&aws)["now"].as_str().unwrap().parse().unwrap();
    aws.advance_clock(&(604_800 - now.millis() / 1000 % 604_800).to_string());
    aws.ok("ModifyDBInstance", json!({"DBInstanceIdentifier": "app", "AllocatedStorage": 50}));
    aws.advance_clock("153h");
    assert_eq!(aws.database()["AllocatedStorage"], 20);
    aws.advance_clock("1h");
    assert_eq!(aws.database()["AllocatedStorage"], 50);
    assert_eq!(aws.database()["PendingModifiedValues"], json!({}));
}

#[test]
fn the_clock_goes_back_with_a_checkpoint_or_a_reset_and_only_so_far_ahead() {
    let aws = Aws::start();
    aws.advance_clock("1h");
    aws.control("checkpoints/early", "");
    aws.advance_clock("23h");
    for (by, cause) in [("", "not a length of time"), ("-1h", "not a length of time"), ("99999d", "100 years")] {
        let reply = aws.control(&format!("clock/advance?by={by}"), "");
        assert!(reply.status == 400 && reply.body.contains(cause), "{by} gave {}", reply.body);
    }
    assert_eq!(clock(&aws)["ahead"], "1d");
    aws.control("checkpoints/early/restore", "");
    assert_eq!(clock(&aws)["ahead"], "1h");
    aws.control("reset", "");
    assert_eq!(clock(&aws)["ahead"], "0s");
}

#[test]
fn the_stable_state_owes_nothing_to_the_clock() {
    let [now, later] = ["0", "1447m"].map(|by| {
        let aws = Aws::start();
        aws.advance_clock(by);
        aws.ok("CreateDBInstance", database(json!({})));
        aws.ok("CreateLogGroup", json!({"logGroupName": "web"}));
        aws.ok("StopInstances", json!({"InstanceIds": [aws.new_instance(json!({}))]}));
        aws.control("state.json", "").body
    });
    assert_eq!(now, later);

    let unmasked = now
        .replace("rds:app-<time>", "rds:app-2026-01-31-12-00")
        .replace(r#"creationTime":"<time>""#, r#"creationTime":1"#);
    assert!(unmasked.contains("12-00") && unmasked.contains(r#"creationTime":1"#));
    assert_eq!(differences(&unmasked.parse().unwrap(), &now.parse().unwrap()), [""; 0]);
}

#[test]
fn a_recording_of_a_bad_day_replays_and_resumes_exactly() {
    let folder = TempDir::new().unwrap();
    let recording = Some(folder.path().join("live.jsonl"));
    let config = Config::from(Settings { recording, existing: Existing::Resume, ..Settings::default() });
    let aws = Aws::with(config.clone());
    let faults = json!([{"kind": "throttle", "action": "CreateKey", "count": 1}]);
    aws.worsen(json!({"faults": faults, "slow": {"*": "1h", "ec2:volume": "9reads"}, "lag": {"iam": "1h"}}));
    aws.refused("CreateKey", json!({}), "ThrottlingException");
    aws.ok("CreateDBInstance", database(json!({})));
    aws.ok("TerminateInstances", json!({"InstanceIds": [aws.new_instance(json!({}))]}));
    aws.advance_clock("1h");
    aws.ok("ModifyDBInstance", json!({"DBInstanceIdentifier": "app", "MultiAZ": true}));
    aws.advance_clock("7d");
    aws.ok("CreateVolume", json!({"AvailabilityZone": "us-east-1a", "Size": 1}));
    aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}));
    aws.worsen(json!({"slow": {"ec2:volume": 0, "ec2:vpc": 0}}));
    aws.role("web", "ec2.amazonaws.com");
    aws.ok("DeleteDBInstance", json!({"DBInstanceIdentifier": "app", "SkipFinalSnapshot": true}));
    assert_eq!([&aws.database()["DBInstanceStatus"], &aws.database()["MultiAZ"]], [&json!("deleting"), &json!(true)]);

    let (recording, resources) = (aws.recording(), aws.resources());
    let copy = Aws::start();
    assert_eq!(copy.replay(&recording).status, 200);
    drop(aws);
    for again in [copy, Aws::with(config)] {
        assert_eq!(again.resources(), resources);
        assert_eq!(clock(&again)["ahead"], "169h");
        assert!(again.recording().ends_with(recording.split_once('\n').unwrap().1));
    }
}
