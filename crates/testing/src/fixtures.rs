//! Resources that the tests of several services need.

use super::{Client, Json, json};

impl Client {
    /// The ARN of a new role that the service may assume.
    pub fn role(&self, name: &str, service: &str) -> Json {
        let trust =
            json!({"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": service}}});
        self.ok("CreateRole", json!({"RoleName": name, "AssumeRolePolicyDocument": trust.to_string()}))["Role"]["Arn"]
            .take()
    }

    /// The ARN of a new KMS key.
    pub fn kms_key(&self) -> Json {
        self.ok("CreateKey", json!({}))["KeyMetadata"]["Arn"].take()
    }
}
