//! Wraps replies and errors as each protocol does.

use super::xml::Document;
use crate::error::Error;
use crate::model::json::{self, Style};
use crate::model::{Encode, Protocol, ServiceModel, View};

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

/// How to answer one request.
#[derive(Debug, Clone, Copy)]
pub struct Envelope<'a> {
    pub protocol: Protocol,
    /// Absent when the request names no service that is known.
    pub model: Option<&'static ServiceModel>,
    pub request_id: &'a str,
    pub is_indented: bool,
}

impl Envelope<'_> {
    pub fn reply(&self, action: &str, output: &dyn Encode) -> Response {
        let has_output = !matches!(output.view(), View::Absent);
        let root = [action, "Response"].concat();
        match self.protocol {
            Protocol::Ec2Query => self.xml(200, &root, self.namespace(), |xml| {
                xml.text("requestId", self.request_id);
                if has_output { output.visit(xml) } else { xml.text("return", "true") }
            }),
            Protocol::AwsQuery => self.xml(200, &root, self.namespace(), |xml| {
                if has_output {
                    xml.element(&[action, "Result"].concat(), |xml| output.visit(xml));
                }
                xml.element("ResponseMetadata", |xml| xml.text("RequestId", self.request_id));
            }),
            Protocol::AwsJson { content_type, .. } => {
                let mut body = Vec::new();
                json::write(&mut body, output, Style::Wire);
                Response { status: 200, content_type, body }
            }
        }
    }

    pub fn error(&self, error: &Error) -> Response {
        let status = error.status().or_else(|| self.model?.status_of(error.code())).unwrap_or(400);
        let details = |xml: &mut Document| {
            xml.text("Code", error.code().as_str());
            xml.text("Message", error.message());
        };
        match self.protocol {
            Protocol::Ec2Query => self.xml(status, "Response", "", |xml| {
                xml.element("Errors", |xml| xml.element("Error", details));
                xml.text("RequestID", self.request_id);
            }),
            Protocol::AwsQuery => self.xml(status, "ErrorResponse", self.namespace(), |xml| {
                xml.element("Error", |xml| {
                    xml.text("Type", "Sender");
                    details(xml);
                });
                xml.text("RequestId", self.request_id);
            }),
            Protocol::AwsJson { content_type, .. } => {
                let body = serde_json::json!({ "__type": error.code(), "message": error.message() });
                Response { status, content_type, body: body.to_string().into_bytes() }
            }
        }
    }

    fn namespace(&self) -> &'static str {
        self.model.map_or("", |model| model.xml_namespace)
    }

    fn xml(&self, status: u16, root: &str, namespace: &str, content: impl FnOnce(&mut Document)) -> Response {
        let usual_item = if self.protocol == Protocol::Ec2Query { "item" } else { "member" };
        let mut xml = Document::new(usual_item, self.is_indented);
        xml.root(root, namespace, content);
        Response { status, content_type: "text/xml;charset=UTF-8", body: xml.finish() }
    }
}
