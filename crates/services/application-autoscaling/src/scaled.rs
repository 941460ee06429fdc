//! The resource of another service that a target names.

use mocklord_core::known::Known;
use mocklord_core::prelude::*;
use mocklord_core::rules::SCALING_POLICY;

use super::api::ScalableDimension as Dimension;
use super::{code, rules};

enum Scaled {
    Known {
        kind: &'static Known,
        id: String,
        noun: &'static str,
    },
    Malformed,
    /// One of a kind that Mocklord cannot look up.
    Other,
}

impl Scaled {
    fn named(dimension: &Dimension, resource: &str) -> Self {
        let known = |kind, id: &str, noun| Self::Known { kind, id: id.into(), noun };
        let scaled_type = dimension.as_str().rsplit_once(':').map_or("", |(scaled_type, _)| scaled_type);
        let separator = if matches!(scaled_type, "lambda:function" | "rds:cluster") { ':' } else { '/' };
        match (scaled_type, &*Vec::from_iter(resource.split(separator))) {
            ("ecs:service", ["service", cluster, name]) => {
                known(known::CONTAINER_SERVICE, &format!("{cluster}/{name}"), "ECS service")
            }
            ("dynamodb:table", ["table", name]) | ("dynamodb:index", ["table", name, "index", _]) => {
                known(known::TABLE, name, "DynamoDB table")
            }
            ("elasticache:replication-group", ["replication-group", name]) => {
                known(known::REPLICATION_GROUP, name, "Replication group")
            }
            ("lambda:function", ["function", name, qualifier]) if *qualifier != "$LATEST" => {
                known(known::FUNCTION, name, "Lambda function")
            }
            ("rds:cluster", ["cluster", name]) => known(known::DB_CLUSTER, name, "DB cluster"),
            (
                "ecs:service"
                | "dynamodb:table"
                | "dynamodb:index"
                | "elasticache:replication-group"
                | "lambda:function"
                | "rds:cluster",
                _,
            ) => Self::Malformed,
            _ => Self::Other,
        }
    }
}

/// A table has capacity to scale only if it is provisioned.
fn admit_table(cx: &Snapshot, resource: &str) -> Result<()> {
    let mut parts = resource.split('/');
    let (name, index) = (parts.nth(1).unwrap_or_default(), parts.nth(1));
    let Some(table) = cx.view::<views::Table>(name) else { return Ok(()) };
    admit!(
        cx,
        rules::SCALED_REFERENCE,
        !table.is_on_demand,
        code::VALIDATION_EXCEPTION,
        [ResourceId, About::parameter("BillingMode"), known::TABLE.missing(name)],
        "Validation failed for scalable target. Reason: PAY_PER_REQUEST table mode is not scalable."
    );
    admit!(
        cx,
        rules::SCALED_REFERENCE,
        index.is_none_or(|index| table.indexes.iter().any(|own| own == index)),
        code::VALIDATION_EXCEPTION,
        [ResourceId, known::TABLE.missing(name)],
        "DynamoDB index doesn't exist: {resource}"
    );
    Ok(())
}

pub fn admit(cx: &Snapshot, dimension: &Dimension, resource: &str) -> Result<()> {
    if dimension.as_str().starts_with("dynamodb:") {
        admit_table(cx, resource)?;
    }
    if let Some(name) =
        resource.strip_prefix("function:").and_then(|it| it.split(':').next()).filter(|it| cx.has(known::FUNCTION, it))
    {
        admit!(
            cx,
            rules::SCALED_REFERENCE,
            cx.view::<views::Function>(&cx.scope().arn("lambda", resource)).is_some(),
            code::VALIDATION_EXCEPTION,
            [ResourceId, known::FUNCTION.missing(name)],
            "Lambda function version or alias doesn't exist: {resource}"
        );
    }
    match Scaled::named(dimension, resource) {
        Scaled::Known { kind, id, noun } => admit!(
            cx,
            rules::SCALED_REFERENCE,
            cx.has(kind, &id),
            code::VALIDATION_EXCEPTION,
            [ResourceId, kind.missing(&id)],
            "{noun} doesn't exist: {resource}"
        ),
        Scaled::Malformed => admit!(
            cx,
            SCALING_POLICY,
            false,
            code::VALIDATION_EXCEPTION,
            [ResourceId, ScalableDimension],
            "Unsupported service namespace, resource type or scalable dimension: {resource} for {dimension}"
        ),
        Scaled::Other => cx.note_gap(format_args!("whether the scalable target {resource} exists")),
    }
    Ok(())
}
