//! Reading and writing the OpenAPI definitions of both versions, as far as API Gateway looks at them.

use mocklord_wire::model::json::{self, Style};
use mocklord_wire::model::{Blob, Decode, Encode, Typed};
pub use serde_json::{Value as Json, json};

use crate::backend::METHODS;
use crate::prelude::*;
use crate::rules::DEFINITION;

pub const INTEGRATION: &str = "x-amazon-apigateway-integration";
pub const AUTHORIZER: &str = "x-amazon-apigateway-authorizer";
const ANY_METHOD: &str = "x-amazon-apigateway-any-method";

const COMPONENTS: [&str; 10] = [
    "callbacks",
    "examples",
    "headers",
    "links",
    "parameters",
    "pathItems",
    "requestBodies",
    "responses",
    "schemas",
    "securitySchemes",
];

/// References that lead on for longer are taken for a loop.
const MOST_HOPS: usize = 16;

pub struct Definition(pub Json);

pub struct Operation<'a> {
    pub path: &'a str,
    pub method: &'static str,
    pub json: &'a Json,
    /// What all operations of the path share.
    shared: &'a Json,
}

impl Definition {
    pub fn parse(body: &[u8]) -> Result<Self> {
        let from_yaml = || serde_saphyr::from_str::<Json>(str::from_utf8(body).ok()?).ok();
        let json = serde_json::from_slice(body).ok().or_else(from_yaml);
        let json = json.filter(|json: &Json| json.get("openapi").or(json.get("swagger")).is_some());
        json.map(Self).ok_or_else(|| error!(code::BAD_REQUEST, [body, Body], "Invalid OpenAPI input."))
    }

    pub fn info(&self, name: &str) -> Option<String> {
        text(&self.0["info"][name])
    }

    /// What a `$ref` within the definition leads to, or else the value itself.
    pub fn resolved<'a>(&'a self, json: &'a Json) -> &'a Json {
        let follow = |json: &&'a Json| self.0.pointer(json["$ref"].as_str()?.strip_prefix('#')?);
        std::iter::successors(Some(json), follow).take(MOST_HOPS).last().unwrap_or(json)
    }

    pub fn paths(&self) -> impl Iterator<Item = (&str, &Json)> {
        entries(&self.0["paths"]).filter(|(path, _)| !path.starts_with("x-"))
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        self.paths().flat_map(move |(path, item)| {
            let shared = self.resolved(item);
            METHODS
                .into_iter()
                .filter_map(move |method| Some(Operation { path, method, json: shared.get(key_of(method))?, shared }))
        })
    }

    pub fn parameters<'a>(&'a self, operation: &Operation<'a>) -> impl Iterator<Item = &'a Json> {
        items(&operation.shared["parameters"]).chain(items(&operation.json["parameters"])).map(|it| self.resolved(it))
    }

    pub fn schemas(&self) -> impl Iterator<Item = (&str, &Json)> {
        entries(&self.0["definitions"]).chain(entries(&self.0["components"]["schemas"]))
    }

    pub fn security_schemes(&self) -> impl Iterator<Item = (&str, &Json)> {
        entries(&self.0["securityDefinitions"]).chain(entries(&self.0["components"]["securitySchemes"]))
    }

    /// The names of the schemes that guard an operation, each with the scheme and its scopes.
    pub fn security<'a>(&'a self, operation: &Operation<'a>) -> impl Iterator<Item = (&'a str, &'a Json, Vec<String>)> {
        let requirements = operation.json.get("security").unwrap_or(&self.0["security"]);
        items(requirements).flat_map(entries).filter_map(|(name, scopes)| {
            let (_, scheme) = self.security_schemes().find(|(own, _)| *own == name)?;
            Some((name, scheme, texts(scopes)))
        })
    }

    /// The settings of the endpoint, which OpenAPI 3 has under its server.
    pub fn endpoint(&self) -> &Json {
        const NAME: &str = "x-amazon-apigateway-endpoint-configuration";
        self.0["servers"][0].get(NAME).unwrap_or(&self.0[NAME])
    }

    /// What stands before each path, by the request's choice of `ignore`, `prepend` or `split`.
    pub fn prefix(&self, choice: Option<&str>) -> String {
        let server = &self.0["servers"][0];
        let of_url = || Some(server["url"].as_str()?.rsplit("://").next()?.split_once('/')?.1);
        let base = self.0["basePath"].as_str().or(server["variables"]["basePath"]["default"].as_str()).or_else(of_url);
        let skipped = match choice {
            Some("prepend") => 0,
            Some("split") => 1,
            _ => return String::new(),
        };
        let parts = base.unwrap_or_default().split('/').filter(|part| !part.is_empty());
        parts.skip(skipped).flat_map(|part| ["/", part]).collect()
    }

    /// The warnings, unless the request says to fail on them.
    pub fn admit_warnings(&self, cx: &Snapshot, fails: Option<bool>, others: Vec<String>) -> Result<Vec<String>> {
        let is_unknown = |name: &&str| !COMPONENTS.contains(name) && !name.starts_with("x-");
        let unknown = entries(&self.0["components"]).map(|(name, _)| name).filter(is_unknown);
        let warnings = unknown.map(|name| format!("Parse issue: attribute components.{name} is unexpected"));
        let warnings = Vec::from_iter(warnings.chain(others));
        require!(
            cx,
            DEFINITION,
            fails != Some(true) || warnings.is_empty(),
            [body, failOnWarnings, Body, FailOnWarnings],
            "Warnings found during import:\n\t{}",
            warnings.join("\n\t")
        );
        Ok(warnings)
    }
}

/// A refusal of one part of a definition, as that of the whole import.
pub fn failed(attempt: &str, error: Error) -> Error {
    let message = format!("Errors found during import:\n\tUnable to {attempt}: {}", error.message());
    let error = error.with_code(code::BAD_REQUEST).with_message(message);
    error.also_about(crate::parameter_names::body).also_about(crate::parameter_names::Body)
}

/// The shape whose members an extension has by the same names.
pub fn shaped<S: Typed + Decode>(extension: &Json) -> Result<S> {
    json::decode(extension).map_err(|error| error!(code::BAD_REQUEST, [body, Body], "{}", error.message()))
}

/// A shape as an extension.
pub fn extension(shape: &dyn Encode) -> Json {
    json::to_value(shape, Style::Wire)
}

/// A definition of these operations, each with its path and its method.
pub fn export(mut head: Json, operations: Vec<(String, String, Json)>, is_yaml: bool) -> Result<Blob> {
    head["paths"] = json!({});
    for (path, method, operation) in operations {
        head["paths"][path][key_of(&method)] = operation;
    }
    let text = if is_yaml { serde_saphyr::to_string(&head) } else { Ok(format!("{head:#}")) };
    text.map(|text| Blob(text.into())).map_err(|error| Error::internal(error.to_string()))
}

fn key_of(method: &str) -> String {
    if method == "ANY" { ANY_METHOD.into() } else { method.to_lowercase() }
}

/// A text, also where YAML has read it as a number or a flag.
pub fn text(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Number(_) | Json::Bool(_) => Some(json.to_string()),
        _ => None,
    }
}

/// Definitions have the values of enums in any letter case.
pub fn word<E: for<'a> From<&'a str>>(json: &Json) -> Option<E> {
    json.as_str().map(|text| E::from(&text.to_uppercase()))
}

pub fn number(json: &Json) -> Option<i32> {
    text(json)?.parse().ok()
}

pub fn flag(json: &Json) -> Option<bool> {
    text(json)?.parse().ok()
}

pub fn texts(json: &Json) -> Vec<String> {
    items(json).filter_map(text).collect()
}

pub fn text_map(json: &Json) -> BTreeMap<String, String> {
    entries(json).filter_map(|(key, value)| Some((key.into(), text(value)?))).collect()
}

pub fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

pub fn entries(json: &Json) -> impl Iterator<Item = (&str, &Json)> {
    json.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
