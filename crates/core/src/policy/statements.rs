//! A resource's policy that calls put together, one statement at a time.

use serde_json::{Value as Json, json};

/// Statements that are told apart by their `Sid`.
#[derive(Debug, Clone, Default)]
pub struct Statements(Vec<Json>);

impl Statements {
    /// Those of a document. One that is malformed has none.
    pub fn of(document: &str) -> Self {
        let document: Json = serde_json::from_str(document).unwrap_or_default();
        Self(match document.get("Statement") {
            Some(Json::Array(statements)) => statements.clone(),
            statement => Vec::from_iter(statement.cloned()),
        })
    }

    pub fn has(&self, id: &str) -> bool {
        self.0.iter().any(|statement| statement["Sid"] == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Json> {
        self.0.iter()
    }

    pub fn push(&mut self, statement: Json) {
        self.0.push(statement);
    }

    /// Returns whether there was one.
    pub fn remove(&mut self, id: &str) -> bool {
        let was_there = self.has(id);
        self.0.retain(|statement| statement["Sid"] != id);
        was_there
    }

    /// None if it would be empty.
    pub fn document(&self, id: Option<&str>) -> Option<String> {
        let mut document = json!({"Version": "2012-10-17", "Statement": self.0});
        if let Some(id) = id {
            document["Id"] = id.into();
        }
        (!self.0.is_empty()).then(|| document.to_string())
    }
}

/// A statement's `Principal` for `*`, an account's ID or an ARN.
pub fn aws_principal(partition: &str, name: &str) -> Json {
    match name {
        "*" => json!("*"),
        arn if arn.starts_with("arn:") => json!({"AWS": arn}),
        account => json!({"AWS": format!("arn:{partition}:iam::{account}:root")}),
    }
}
