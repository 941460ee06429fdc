//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[&crate::SERVICE, &mocklord_iam::SERVICE, &mocklord_kms::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

/// The request for an on-demand table whose key is the text `id`.
pub fn table(name: &str) -> Json {
    json!({
        "TableName": name,
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
        "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
    })
}

/// A server with the table `orders`, and that table's ARN.
pub fn with_orders() -> (Aws, Json) {
    let aws = Aws::start();
    let arn = aws.ok("CreateTable", table("orders"))["TableDescription"]["TableArn"].clone();
    (aws, arn)
}
