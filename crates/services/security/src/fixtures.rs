//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

use crate::{iam, kms, secretsmanager, ssm, sts};

static SERVICES: Services =
    Services::new(&[&iam::SERVICE, &sts::SERVICE, &kms::SERVICE, &secretsmanager::SERVICE, &ssm::SERVICE]);

mocklord_testing::fixtures!(SERVICES);
