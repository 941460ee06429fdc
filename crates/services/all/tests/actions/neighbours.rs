//! Rules for which one service looks at another's resources.

use crate::fixtures::{Aws, Json, json, with};

fn target(dimension: &str, resource: &str) -> Json {
    let namespace = dimension.split(':').next();
    json!({"ServiceNamespace": namespace, "ScalableDimension": dimension, "ResourceId": resource})
}

fn bounded(target: &Json) -> Json {
    with(target.clone(), json!({"MinCapacity": 1, "MaxCapacity": 5}))
}

#[test]
fn only_what_a_table_provisions_is_scaled() {
    let aws = Aws::start();
    let table = json!({
        "TableName": "orders", "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
        "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}], "BillingMode": "PAY_PER_REQUEST",
    });
    aws.ok("CreateTable", table);
    let reads = target("dynamodb:table:ReadCapacityUnits", "table/orders");
    assert!(aws.refused("RegisterScalableTarget", bounded(&reads), "ValidationException").contains("PAY_PER_REQUEST"));
    let capacity = json!({"ReadCapacityUnits": 1, "WriteCapacityUnits": 1});
    aws.ok(
        "UpdateTable",
        json!({"TableName": "orders", "BillingMode": "PROVISIONED", "ProvisionedThroughput": capacity}),
    );
    aws.ok("RegisterScalableTarget", bounded(&reads));
    let index = target("dynamodb:index:ReadCapacityUnits", "table/orders/index/absent");
    aws.refused("RegisterScalableTarget", bounded(&index), "ValidationException");
    for schedule in ["cron(0 8 * * ? *)", "cron(0 8 * * ?)"] {
        let action =
            json!({"ScheduledActionName": "day", "Schedule": schedule, "ScalableTargetAction": {"MinCapacity": 2}});
        aws.ok("PutScheduledAction", with(reads.clone(), action));
    }
}

#[test]
fn a_queue_keeps_a_statement_without_a_principal() {
    let policy = json!({"Statement": [{"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": "*"}]});
    Aws::start().ok("CreateQueue", json!({"QueueName": "jobs", "Attributes": {"Policy": policy.to_string()}}));
}

#[test]
fn a_subscriptions_dead_letters_go_to_a_queue_of_its_type() {
    let aws = Aws::start();
    let topic = aws.ok("CreateTopic", json!({"Name": "news.fifo", "Attributes": {"FifoTopic": "true"}}));
    let subscription = |queue: &str| {
        let arn = |name| format!("arn:aws:sqs:us-east-1:123456789012:{name}");
        let redrive = json!({"deadLetterTargetArn": arn("dead")}).to_string();
        with(
            topic.clone(),
            json!({"Protocol": "sqs", "Endpoint": arn(queue), "Attributes": {"RedrivePolicy": redrive}}),
        )
    };
    aws.ok("Subscribe", subscription("jobs"));
    aws.refused("Subscribe", subscription("jobs.fifo"), "InvalidParameter");
}
