//! The policies by which a subscription chooses messages. They have the grammar of EventBridge's patterns, within limits.

use mocklord_core::event_pattern;
use serde_json::Value as Json;

const MOST_KEYS: usize = 5;
const MOST_COMBINATIONS: usize = 150;

pub fn check(policy: &str, is_about_body: bool) -> Result<(), String> {
    event_pattern::check(policy)?;
    let policy: Json = serde_json::from_str(policy).unwrap_or_default();
    let is_nested = policy.as_object().is_some_and(|fields| fields.values().any(Json::is_object));
    let keys = values_per_key(&policy);
    let combinations = keys.iter().copied().fold(1, usize::saturating_mul);
    if is_nested && !is_about_body {
        Err("Filter policy scope MessageAttributes does not support nested filter policy".into())
    } else if keys.len() > MOST_KEYS {
        Err(format!("Filter policy can not have more than {MOST_KEYS} keys"))
    } else if combinations > MOST_COMBINATIONS {
        Err("Filter policy is too complex".into())
    } else {
        Ok(())
    }
}

/// Alternatives are left out, so the counts are lower bounds.
fn values_per_key(policy: &Json) -> Vec<usize> {
    match policy {
        Json::Object(fields) => {
            fields.iter().filter(|(name, _)| *name != "$or").flat_map(|(_, it)| values_per_key(it)).collect()
        }
        values => Vec::from_iter(values.as_array().map(Vec::len)),
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, Json, json, with};

    #[test]
    fn a_policy_suits_its_scope_also_after_a_change() {
        let aws = Aws::start();
        let topic = aws.ok("CreateTopic", json!({"Name": "news"}));
        let request = |policy: &Json, scope: &str| {
            let attributes = json!({"FilterPolicy": policy.to_string(), "FilterPolicyScope": scope});
            with(
                topic.clone(),
                json!({"Protocol": "https", "Endpoint": "https://example.com", "Attributes": attributes}),
            )
        };
        let (nested, six) = (json!({"a": {"b": ["c"]}}), json!([1, 2, 3, 4, 5, 6]));
        for (policy, reason) in [
            (&nested, "nested"),
            (&json!({"a": "b"}), "an object or an array"),
            (&json!({"a": [1], "b": [1], "c": [1], "d": [1], "e": [1], "f": [1]}), "5 keys"),
            (&json!({"a": six, "b": six, "c": six}), "too complex"),
        ] {
            assert!(
                aws.refused("Subscribe", request(policy, "MessageAttributes"), "InvalidParameter").contains(reason)
            );
        }
        let subscription = aws.ok("Subscribe", request(&nested, "MessageBody"));
        for (name, value) in
            [("FilterPolicyScope", "MessageAttributes"), ("FilterPolicyScope", "Body"), ("RedrivePolicy", "{\"a\": 1}")]
        {
            let change = with(subscription.clone(), json!({"AttributeName": name, "AttributeValue": value}));
            aws.refused("SetSubscriptionAttributes", change, "InvalidParameter");
        }
    }
}
