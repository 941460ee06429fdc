//! Slow resources, and new ones that lag.

use crate::fixtures::{Aws, Config, Json, database, each, json, launch, with};

fn app() -> Json {
    json!({"DBInstanceIdentifier": "app"})
}

#[test]
fn a_database_passes_through_each_state_and_meanwhile_refuses_changes() {
    let aws = Aws::under(json!({"slow": {"rds": "10m"}}));
    let resize = with(app(), json!({"AllocatedStorage": 30, "ApplyImmediately": true}));
    for (action, input, passing, settled) in [
        ("CreateDBInstance", database(json!({})), "creating", "available"),
        ("ModifyDBInstance", resize.clone(), "modifying", "available"),
        ("StopDBInstance", app(), "stopping", "stopped"),
        ("StartDBInstance", app(), "starting", "available"),
    ] {
        aws.ok(action, input);
        aws.advance_clock("5m");
        assert_eq!(aws.database()["DBInstanceStatus"], passing);
        aws.refused("ModifyDBInstance", resize.clone(), "InvalidDBInstanceState");
        aws.refused("StartDBInstance", app(), "InvalidDBInstanceState");
        aws.refused("CreateDBSnapshot", with(app(), json!({"DBSnapshotIdentifier": "copy"})), "InvalidDBInstanceState");
        aws.advance_clock("5m");
        assert_eq!(aws.database()["DBInstanceStatus"], settled);
    }
}

#[test]
fn what_is_being_deleted_keeps_its_name_and_holds_what_it_used() {
    let aws = Aws::under(json!({"slow": {"rds:db": "1h"}}));
    let subnets = each(&aws.ok("DescribeSubnets", json!({}))["Subnets"], "SubnetId");
    let group = json!({"DBSubnetGroupName": "own"});
    aws.ok(
        "rds:CreateDBSubnetGroup",
        with(group.clone(), json!({"DBSubnetGroupDescription": "own", "SubnetIds": subnets})),
    );
    aws.ok("CreateDBInstance", database(group.clone()));
    let delete = with(app(), json!({"SkipFinalSnapshot": true}));
    aws.ok("DeleteDBInstance", delete.clone());

    assert_eq!(aws.database()["DBInstanceStatus"], "deleting");
    aws.refused("DeleteDBInstance", delete, "InvalidDBInstanceState");
    aws.refused("CreateDBInstance", database(json!({})), "DBInstanceAlreadyExists");
    aws.refused("DeleteDBSubnetGroup", group.clone(), "InvalidDBSubnetGroupStateFault");
    aws.advance_clock("1h");
    aws.refused("DescribeDBInstances", app(), "DBInstanceNotFound");
    aws.ok("DeleteDBSubnetGroup", group);
}

#[test]
fn a_cluster_can_be_deleted_while_its_instances_are() {
    let aws = Aws::under(json!({"slow": {"*": "1h"}}));
    let cluster = json!({"DBClusterIdentifier": "main", "Engine": "aurora-postgresql"});
    aws.ok(
        "CreateDBCluster",
        with(cluster.clone(), json!({"MasterUsername": "app", "MasterUserPassword": "long-enough"})),
    );
    aws.ok("CreateDBInstance", with(with(cluster, app()), json!({"DBInstanceClass": "db.r6g.large"})));
    aws.ok("DeleteDBInstance", app());
    aws.ok("DeleteDBCluster", json!({"DBClusterIdentifier": "main", "SkipFinalSnapshot": true}));
    assert_eq!(aws.ok("DescribeDBClusters", json!({}))["DBClusters"][0]["Status"], "deleting");
}

#[test]
fn the_first_read_after_a_stop_still_finds_a_cluster_available() {
    let aws = Aws::start();
    let cluster = json!({"DBClusterIdentifier": "main"});
    let settings = json!({"Engine": "aurora-postgresql", "MasterUsername": "app", "MasterUserPassword": "long-enough"});
    aws.ok("CreateDBCluster", with(cluster.clone(), settings));
    aws.worsen(json!({"slow": {"rds:cluster": "2reads"}}));
    aws.ok("StopDBCluster", cluster.clone());
    let status = |()| aws.ok("DescribeDBClusters", cluster.clone())["DBClusters"][0]["Status"].take();
    assert_eq!([(); 3].map(status), ["available", "stopping", "stopped"]);
}

#[test]
fn an_instance_is_pending_for_a_number_of_reads_and_holds_its_subnet_while_it_shuts_down() {
    let aws = Aws::under(json!({"slow": {"ec2:instance": "2reads"}}));
    let subnet = json!({"SubnetId": aws.ok("DescribeSubnets", json!({}))["Subnets"][0]["SubnetId"]});
    let id = aws.new_instance(subnet.clone());
    let ids = json!({"InstanceIds": [id]});
    aws.refused("StopInstances", ids.clone(), "IncorrectInstanceState");
    // Neither the dashboard nor a read of something else counts.
    assert!(aws.resources().to_string().contains(r#""Name":"pending""#));
    aws.ok("DescribeVpcs", json!({}));
    let before = aws.mark();
    assert_eq!([(); 3].map(|()| aws.instance_state(&id)), ["pending", "pending", "running"]);
    assert!(aws.mark() == before);

    aws.ok("TerminateInstances", ids);
    aws.refused("DeleteSubnet", subnet.clone(), "DependencyViolation");
    assert_eq!([(); 3].map(|()| aws.instance_state(&id)), ["shutting-down", "shutting-down", "terminated"]);
    aws.ok("DeleteSubnet", subnet);
}

#[test]
fn a_volume_a_snapshot_and_an_image_cannot_be_used_until_they_are_ready() {
    let aws = Aws::under(json!({"slow": {"ec2": "1m"}}));
    let when_ready = |action: &str, input: Json, code: &str| {
        aws.refused(action, input.clone(), code);
        aws.advance_clock("1m");
        aws.ok(action, input)
    };
    let volume = aws.ok("CreateVolume", json!({"AvailabilityZone": "us-east-1a", "Size": 1}));
    let creating = json!({"Filters": [{"Name": "status", "Values": ["creating"]}]});
    assert_eq!(aws.ok("DescribeVolumes", creating)["Volumes"], json!([volume]));
    let snapshot = when_ready("CreateSnapshot", json!({"VolumeId": volume["VolumeId"]}), "IncorrectState");
    when_ready(
        "CreateVolume",
        json!({"AvailabilityZone": "us-east-1a", "SnapshotId": snapshot["SnapshotId"]}),
        "IncorrectState",
    );
    let image = json!({"InstanceId": aws.new_instance(json!({})), "Name": "golden"});
    let image = when_ready("CreateImage", image, "InvalidParameterValue");
    when_ready("RunInstances", launch(image), "InvalidAMIID.Unavailable");
}

#[test]
fn a_volume_is_attaching_and_stays_in_use_while_it_is_detaching() {
    let aws = Aws::under(json!({"slow": {"ec2:volume": "1m"}}));
    let instance = aws.new_instance(json!({"Placement": {"AvailabilityZone": "us-east-1a"}}));
    let id = aws.ok("CreateVolume", json!({"AvailabilityZone": "us-east-1a", "Size": 1}))["VolumeId"].take();
    let attachment = json!({"VolumeId": id, "InstanceId": instance, "Device": "/dev/sdf"});
    let volume = || aws.ok("DescribeVolumes", json!({"VolumeIds": [id]}))["Volumes"][0].take();
    let states = || each(&volume()["Attachments"], "State");
    aws.advance_clock("1m");

    aws.ok("AttachVolume", attachment.clone());
    assert_eq!(states(), ["attaching"]);
    aws.advance_clock("1m");
    assert_eq!(states(), ["attached"]);

    aws.ok("DetachVolume", attachment.clone());
    assert_eq!(states(), ["detaching"]);
    aws.refused("DeleteVolume", json!({"VolumeId": id}), "VolumeInUse");
    aws.advance_clock("1m");
    assert_eq!([&volume()["State"], &volume()["Attachments"]], [&json!("available"), &json!([])]);

    // A later change is never hidden behind the volume as it was.
    aws.ok("AttachVolume", attachment.clone());
    aws.ok("DetachVolume", attachment);
    aws.ok("ModifyVolume", json!({"VolumeId": id, "Size": 2}));
    assert_eq!([&volume()["Size"], &volume()["Attachments"]], [&json!(2), &json!([])]);
}

#[test]
fn each_block_of_a_vpc_has_its_own_transition() {
    let aws = Aws::start();
    let id = aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}))["Vpc"]["VpcId"].take();
    aws.worsen(json!({"slow": {"ec2:vpc": "1read"}}));
    let states = || {
        let vpc = aws.ok("DescribeVpcs", json!({"VpcIds": [id]}))["Vpcs"][0].take();
        assert_eq!(vpc["State"], "available");
        each(&json!(each(&vpc["CidrBlockAssociationSet"], "CidrBlockState")), "State")
    };
    let added = aws.ok("AssociateVpcCidrBlock", json!({"VpcId": id, "CidrBlock": "10.1.0.0/16"}));
    assert_eq!([states(), states()], [["associated", "associating"], ["associated", "associated"]]);
    aws.ok("DisassociateVpcCidrBlock", json!({"AssociationId": added["CidrBlockAssociation"]["AssociationId"]}));
    assert_eq!([states(), states()], [["associated", "disassociating"], ["associated", "disassociated"]]);
}

#[test]
fn with_the_rule_off_a_slow_resource_refuses_nothing() {
    let aws = Aws::with(Config::default().skip_rule("resource-state"));
    aws.worsen(json!({"slow": {"*": "1h"}}));
    let id = aws.new_instance(json!({}));
    aws.ok("StopInstances", json!({"InstanceIds": [id]}));
    assert_eq!(aws.instance_state(&id), "stopping");
}

#[test]
fn motos_state_manager_sets_the_same_delays() {
    let aws = Aws::start();
    let shown = || aws.http("GET", "/moto-api/state-manager/get-transition?model_name=ec2::instance", &[], b"").json();
    let set = |transition: Json| {
        let setting = json!({"model_name": "ec2::instance", "transition": transition});
        assert_eq!(aws.control("state-manager/set-transition", setting.to_string()).status, 201);
        assert_eq!(shown(), transition);
    };
    set(json!({"progression": "manual", "times": 3}));
    let id = aws.new_instance(json!({}));
    assert_eq!([(); 3].map(|()| aws.instance_state(&id)), ["pending", "pending", "running"]);

    set(json!({"progression": "time", "seconds": 600}));
    let id = aws.new_instance(json!({}));
    assert_eq!(aws.instance_state(&id), "pending");
    assert_eq!(aws.control("state-manager/unset-transition", r#"{"model_name": "ec2::instance"}"#).status, 201);
    assert_eq!(shown(), json!({"progression": "immediate"}));
    assert_eq!(aws.instance_state(&id), "running");
}

#[test]
fn a_new_resource_is_not_found_for_a_while_though_its_name_is_taken() {
    let aws = Aws::under(json!({"lag": {"*": "1m"}}));
    let vpc = json!({"VpcId": aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}))["Vpc"]["VpcId"]});
    let subnet = with(vpc.clone(), json!({"CidrBlock": "10.0.0.0/24"}));
    let profile = json!({"InstanceProfileName": "web"});
    aws.role("web", "ec2.amazonaws.com");
    aws.ok("CreateInstanceProfile", profile.clone());
    let with_profile = launch(json!({"IamInstanceProfile": {"Name": "web"}}));

    assert_eq!(aws.ok("DescribeVpcs", json!({}))["Vpcs"].as_array().unwrap().len(), 1);
    let early = [
        ("DescribeVpcs", json!({"VpcIds": [vpc["VpcId"]]}), "InvalidVpcID.NotFound"),
        ("CreateSubnet", subnet, "InvalidVpcID.NotFound"),
        ("GetRole", json!({"RoleName": "web"}), "NoSuchEntity"),
        ("RunInstances", with_profile, "InvalidParameterValue"),
    ];
    for (action, input, code) in early.clone() {
        aws.refused(action, input, code);
        assert_eq!(aws.last_call()["faults"], json!(["lag"]));
    }
    aws.refused("CreateInstanceProfile", profile, "EntityAlreadyExists");
    assert_eq!(aws.last_call()["faults"], json!([]));
    aws.advance_clock("1m");
    for (action, input, _) in early {
        aws.ok(action, input);
    }
}

#[test]
fn an_object_never_lags() {
    let aws = Aws::start();
    aws.ok("CreateBucket", json!({"Bucket": "files"}));
    aws.worsen(json!({"lag": {"s3": "1h"}}));
    let object = json!({"Bucket": "files", "Key": "a"});
    aws.ok("PutObject", object.clone());
    aws.ok("HeadObject", object);
}
