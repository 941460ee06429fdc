import boto3
import pytest
from botocore.exceptions import ClientError

from mocklord import MocklordError


def create_vpc():
    return boto3.client("ec2").create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]


def own_vpcs():
    return [vpc["VpcId"] for vpc in boto3.client("ec2").describe_vpcs()["Vpcs"] if not vpc["IsDefault"]]


@pytest.mark.parametrize("turn", range(6))
def test_each_test_starts_clean(mocklord, turn):
    assert boto3.client("ec2").meta.endpoint_url == mocklord.url
    assert own_vpcs() == []
    assert [create_vpc()] == own_vpcs()


def test_it_refuses_what_aws_refuses(mocklord):
    with pytest.raises(ClientError, match="InvalidVpc.Range"):
        boto3.client("ec2").create_vpc(CidrBlock="10.0.0.0/8")


def test_a_seed_gives_the_same_ids(mocklord):
    ids = []
    for seed in (7, 8, 7):
        mocklord.reset()
        mocklord.seed(seed)
        ids.append(create_vpc())
    assert ids[0] == ids[2] != ids[1]


def test_a_checkpoint_is_restored(mocklord):
    first = create_vpc()
    mocklord.checkpoint("one")
    create_vpc()
    mocklord.restore("one")
    assert own_vpcs() == [first]
    with pytest.raises(MocklordError, match="two"):
        mocklord.restore("two")


def test_a_recording_is_replayed(mocklord, tmp_path):
    vpc = create_vpc()
    state = mocklord.state()
    (tmp_path / "a.jsonl").write_bytes(mocklord.recording())
    mocklord.reset()
    mocklord.replay(tmp_path / "a.jsonl")
    assert own_vpcs() == [vpc]
    assert mocklord.state() == state
