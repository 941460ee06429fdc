//! The client's half of the protocols. Reading a reply also checks that it fits the model.

use mocklord_core::service::Action;
use mocklord_wire::model::{Protocol, ServiceModel, Shape, Type, Value, json};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use roxmltree::{Document, Node};

use super::{Json, Refusal, Reply};

pub fn form(model: &ServiceModel, action: &Action, parameters: &Json) -> String {
    let mut form = format!("Action={}&Version={}", action.name, model.version);
    write(&mut form, model.protocol(), "", Type::Structure(action.input), None, parameters);
    form
}

fn write(form: &mut String, protocol: Protocol, path: &str, ty: Type, item: Option<&str>, value: &Json) {
    match (ty, value) {
        (_, Json::Null) => {}
        (Type::Structure(shape), Json::Object(object)) => {
            for (name, value) in object {
                let member = shape.members.iter().find(|member| member.name == name);
                let member = member.unwrap_or_else(|| panic!("{} has no member {name}", shape.name));
                write(form, protocol, &format!("{path}.{}", member.query), member.ty, member.item, value);
            }
        }
        (Type::List(ty), Json::Array(items)) if !items.is_empty() => {
            let path = if protocol == Protocol::Ec2Query {
                path.into()
            } else {
                format!("{path}.{}", item.unwrap_or("member"))
            };
            for (index, value) in items.iter().enumerate() {
                write(form, protocol, &format!("{path}.{}", index + 1), *ty, None, value);
            }
        }
        (Type::Map(ty), Json::Object(entries)) => {
            for (index, (key, value)) in entries.iter().enumerate() {
                let entry = format!("{path}.entry.{}", index + 1);
                write(form, protocol, &format!("{entry}.key"), Type::Text, None, &key.as_str().into());
                write(form, protocol, &format!("{entry}.value"), *ty, None, value);
            }
        }
        (Type::List(_), Json::Array(_)) => *form += &format!("&{}=", &path[1..]),
        _ => {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            *form += &format!("&{}={}", &path[1..], utf8_percent_encode(&text, NON_ALPHANUMERIC));
        }
    }
}

/// A reply without a body, as to a HEAD, has its status for a code.
pub fn refusal(reply: &Reply) -> Refusal {
    if reply.body.is_empty() {
        return (reply.status.to_string(), String::new());
    }
    if reply.body.starts_with('{') {
        let body = reply.json();
        let message = body["message"].as_str().or(body["Message"].as_str());
        return (body["__type"].as_str().unwrap().into(), message.unwrap().into());
    }
    let document = Document::parse(&reply.body).unwrap_or_else(|error| panic!("{error} in {}", reply.body));
    let text = |name| document.descendants().find(|node| node.has_tag_name(name)).unwrap().text().unwrap().to_owned();
    (text("Code"), text("Message"))
}

pub fn read(model: &ServiceModel, action: &Action, reply: &Reply) -> Result<Json, Refusal> {
    if reply.status != 200 {
        return Err(refusal(reply));
    }
    if let Protocol::AwsJson { .. } = model.protocol() {
        let body = reply.json();
        assert_eq!(json::read(action.output, &body).unwrap().unknown, [""; 0]);
        return Ok(body);
    }
    let document = Document::parse(&reply.body).unwrap_or_else(|error| panic!("{error} in {}", reply.body));
    let named = |name: &str| document.descendants().find(|node| node.has_tag_name(name));
    let result = named(&format!("{}Result", action.name)).unwrap_or(document.root_element());
    Ok(structure(action.output, result))
}

fn structure(shape: &Shape, node: Node) -> Json {
    let members = node.children().filter(Node::is_element).filter_map(|child| {
        let name = child.tag_name().name();
        let member = shape.members.iter().find(|member| member.xml == name);
        let is_envelope = ["requestId", "return", "ResponseMetadata"].contains(&name);
        assert!(member.is_some() || is_envelope, "{} has no member {name}", shape.name);
        member.map(|member| (member.name.to_owned(), element(member.ty, child)))
    });
    Json::Object(members.collect())
}

fn element(ty: Type, node: Node) -> Json {
    let children = node.children().filter(Node::is_element);
    match ty {
        Type::Structure(shape) => structure(shape, node),
        Type::List(ty) => children.map(|child| element(*ty, child)).collect(),
        Type::Map(ty) => {
            let entry = |entry: Node| {
                let (key, value) = (entry.first_element_child().unwrap(), entry.last_element_child().unwrap());
                (key.text().unwrap().to_owned(), element(*ty, value))
            };
            Json::Object(children.map(entry).collect())
        }
        _ => json::to_value(&Value::parse(ty, node.text().unwrap_or_default()).unwrap(), json::Style::Plain),
    }
}
