#!/usr/bin/env bash
# Rehearses a redeployment: restores deployment A from its recording, then applies B on top of it.
#
#   examples/redeployment/redeploy.sh [URL]      URL is a fresh Mocklord, by default http://127.0.0.1:8000
#
# The recording is the cloud's half of A, and the state file beside it is Terraform's half. Both were saved after
# one apply, and a replay gives every resource its recorded ID, so they still agree on any server.
set -euo pipefail

endpoint=${1:-http://127.0.0.1:8000}
example=$(cd "$(dirname "$0")" && pwd)
recordings=$example/../../recordings

unset "${!AWS_@}"
export AWS_ENDPOINT_URL=$endpoint AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$example"/*.tf .

echo "== Restore deployment A"
recorder=$endpoint/moto-api/recorder
curl -sS --fail-with-body --data-binary "@$recordings/redeployment.jsonl" "$recorder/upload-recording"
curl -sS --fail-with-body -X POST "$recorder/replay-recording"
cp "$recordings/redeployment.state.json" terraform.tfstate

printf '\n== Apply deployment B\n'
terraform init -input=false >/dev/null
terraform apply -input=false -auto-approve -var workers=4
