#!/usr/bin/env bash
# Builds a network and a machine with the AWS CLI, meets two refusals, and cleans up. It checks each result.
#
#   examples/cli/walkthrough.sh [URL]      URL is a running Mocklord, by default http://127.0.0.1:8000
set -euo pipefail

endpoint=${1:-http://127.0.0.1:8000}

# Mocklord checks no signature, but the CLI will not send a request without credentials.
unset "${!AWS_@}"
export AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing AWS_PAGER=
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true

aws() {
  command aws --endpoint-url "$endpoint" --region us-west-1 --output text "$@"
}

fail() {
  echo "error: $*" >&2
  exit 1
}

# expect WHAT WANTED GOT
expect() {
  [[ $3 == "$2" ]] || fail "$1 is '$3', not '$2'"
  echo "$1: $3"
}

# refused CODE COMMAND...
refused() {
  local code=$1 output
  shift
  if output=$("$@" 2>&1); then fail "accepted: $*"; fi
  [[ $output == *"($code)"* ]] || fail "expected $code, got: $output"
  echo "${output#$'\n'}"
}

echo "== Who am I?"
expect account 123456789012 "$(aws sts get-caller-identity --query Account)"

echo "== A network"
vpc=$(aws ec2 create-vpc --cidr-block 10.0.0.0/16 --query Vpc.VpcId)
subnet=$(aws ec2 create-subnet --vpc-id "$vpc" --cidr-block 10.0.1.0/24 --availability-zone us-west-1a \
  --query Subnet.SubnetId)
expect "subnets of $vpc" "$subnet" \
  "$(aws ec2 describe-subnets --filters "Name=vpc-id,Values=$vpc" --query 'Subnets[].SubnetId')"

echo "== us-west-1 has no zone d"
refused InvalidParameterValue \
  aws ec2 create-subnet --vpc-id "$vpc" --cidr-block 10.0.2.0/24 --availability-zone us-west-1d

echo "== A machine with the newest Ubuntu 24.04"
image=$(aws ec2 describe-images --owners 099720109477 \
  --filters 'Name=name,Values=ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*' \
  --query 'sort_by(Images, &CreationDate)[-1].ImageId')
instance=$(aws ec2 run-instances --image-id "$image" --instance-type t3.micro --subnet-id "$subnet" \
  --query 'Instances[0].InstanceId')
expect "state of $instance" running \
  "$(aws ec2 describe-instances --instance-ids "$instance" --query 'Reservations[0].Instances[0].State.Name')"

echo "== A subnet in use cannot go"
refused DependencyViolation aws ec2 delete-subnet --subnet-id "$subnet"

echo "== A folder goes to a bucket and back, with a file that needs several parts"
folder=$(mktemp -d)
mkdir "$folder/up"
head -c 9000000 /dev/urandom >"$folder/up/large file"
aws s3 mb s3://walkthrough >/dev/null
aws s3 sync --quiet "$folder/up" s3://walkthrough
aws s3 sync --quiet s3://walkthrough "$folder/down"
diff -r "$folder/up" "$folder/down"
rm -r "$folder"
aws s3 rb --force s3://walkthrough >/dev/null

echo "== Clean up"
aws ec2 terminate-instances --instance-ids "$instance" >/dev/null
aws ec2 wait instance-terminated --instance-ids "$instance"
aws ec2 delete-subnet --subnet-id "$subnet"
aws ec2 delete-vpc --vpc-id "$vpc"
expect "VPCs left" 0 "$(aws ec2 describe-vpcs --filters "Name=vpc-id,Values=$vpc" --query 'length(Vpcs)')"

echo "Every step went as expected."
