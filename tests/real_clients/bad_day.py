"""What boto3 makes of a bad day. The argument names one test, and `bad_day.rs` has the flags of its server."""

import sys

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError


def client(service):
    config = Config(retries={"mode": "standard", "max_attempts": 20})
    made = boto3.client(service, region_name="us-east-1", config=config)
    made.meta.events.register_first("needs-retry", note_attempt)
    return made


# For each attempt, the reply as it was parsed, or None if none came.
attempts = []


def note_attempt(response, **_):
    attempts.append(response and response[1])


def retries_ride_out_throttling():
    ec2, iam, kms, s3 = map(client, ["ec2", "iam", "kms", "s3"])
    for number in range(4):
        ec2.create_vpc(CidrBlock=f"10.{number}.0.0/16")
        iam.create_instance_profile(InstanceProfileName=f"web-{number}")
        kms.create_key(Description=f"key {number}")
        s3.create_bucket(Bucket=f"files-{number}")

    codes = {reply["Error"]["Code"] for reply in attempts if "Error" in reply}
    assert codes == {"RequestLimitExceeded", "Throttling", "ThrottlingException", "SlowDown"}, codes
    assert len(ec2.describe_vpcs(Filters=[{"Name": "is-default", "Values": ["false"]}])["Vpcs"]) == 4
    assert len(s3.list_buckets()["Buckets"]) == 4


def a_waiter_polls_a_slow_database():
    rds = client("rds")
    app = {"DBInstanceIdentifier": "app"}

    def states_seen_by(waiter):
        attempts.clear()
        rds.get_waiter(waiter).wait(**app, WaiterConfig={"Delay": 0})
        return [it["Error"]["Code"] if "Error" in it else it["DBInstances"][0]["DBInstanceStatus"] for it in attempts]

    rds.create_db_instance(
        **app,
        Engine="postgres",
        DBInstanceClass="db.t3.micro",
        AllocatedStorage=20,
        MasterUsername="app",
        MasterUserPassword="long-enough",
    )
    try:
        rds.stop_db_instance(**app)
        raise AssertionError("a database was stopped while it was being created")
    except ClientError as error:
        assert error.response["Error"]["Code"] == "InvalidDBInstanceState", error
    assert states_seen_by("db_instance_available") == ["creating"] * 3 + ["available"]
    rds.delete_db_instance(**app, SkipFinalSnapshot=True)
    assert states_seen_by("db_instance_deleted") == ["deleting"] * 3 + ["DBInstanceNotFound"]


def volumes_after_a_dropped_reply(ec2):
    ec2.create_volume(AvailabilityZone="us-east-1a", Size=1)
    assert [reply is None for reply in attempts] == [True, False], attempts
    return len(ec2.describe_volumes()["Volumes"])


def a_dropped_reply_makes_a_duplicate_without_a_client_token():
    def remove_token(params, **_):
        del params["body"]["ClientToken"]

    ec2 = client("ec2")
    ec2.meta.events.register("before-call.ec2.CreateVolume", remove_token)
    assert volumes_after_a_dropped_reply(ec2) == 2


def a_dropped_reply_makes_no_duplicate_with_a_client_token():
    # boto3 adds one by itself.
    assert volumes_after_a_dropped_reply(client("ec2")) == 1


if __name__ == "__main__":
    globals()[sys.argv[1]]()
