//! Writes shapes as XML.

use std::borrow::Cow;

use aws_smithy_types::base64;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

use crate::model::{Encode, Member, View, Visitor};

pub struct Document {
    writer: Writer<Vec<u8>>,
    /// What the protocol calls a list's items, unless the model says otherwise.
    usual_item: &'static str,
    /// What the items of the list being written are called.
    item: &'static str,
}

impl Document {
    pub fn new(usual_item: &'static str, is_indented: bool) -> Self {
        let buffer = Vec::with_capacity(1024);
        let writer = if is_indented { Writer::new_with_indent(buffer, ' ', 2) } else { Writer::new(buffer) };
        let mut document = Self { writer, usual_item, item: usual_item };
        document.event(Event::Decl(BytesDecl::from_start(BytesStart::from_content(
            r#"xml version="1.0" encoding="UTF-8""#,
            3,
        ))));
        document
    }

    pub fn finish(self) -> Vec<u8> {
        self.writer.into_inner()
    }

    pub fn root(&mut self, name: &str, namespace: &str, content: impl FnOnce(&mut Self)) {
        let attribute = (!namespace.is_empty()).then_some(("xmlns", namespace));
        self.event(Event::Start(BytesStart::new(name).with_attributes(attribute)));
        content(self);
        self.event(Event::End(BytesEnd::new(name)));
    }

    pub fn element(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        self.event(Event::Start(BytesStart::new(name)));
        content(self);
        self.event(Event::End(BytesEnd::new(name)));
    }

    pub fn text(&mut self, name: &str, text: &str) {
        self.element(name, |document| document.event(Event::Text(BytesText::from_escaped(escape(text)))));
    }

    #[inline(always)]
    fn event(&mut self, event: Event<'_>) {
        self.writer.write_event(event).expect("XML can be written to memory");
    }

    fn value(&mut self, name: &str, value: &dyn Encode) {
        match value.view() {
            View::Absent => {}
            View::Text(text) => self.text(name, text),
            View::Bool(flag) => self.text(name, if flag { "true" } else { "false" }),
            View::Integer(number) => self.text(name, &number.to_string()),
            View::Double(number) => self.text(name, &number.to_string()),
            View::Time(time) => self.text(name, &time.to_string()),
            View::Blob(bytes) => self.text(name, &base64::encode(bytes)),
            View::List { is_empty: true } | View::Map { is_empty: true } => {
                self.event(Event::Empty(BytesStart::new(name)));
            }
            View::List { .. } | View::Map { .. } | View::Structure => {
                self.element(name, |document| value.visit(document));
            }
        }
    }
}

impl Visitor for Document {
    fn item(&mut self, value: &dyn Encode) {
        let name = self.item;
        self.value(name, value);
        self.item = name;
    }

    fn entry(&mut self, key: &str, value: &dyn Encode) {
        self.element("entry", |document| {
            document.text("key", key);
            document.value("value", value);
        });
    }

    fn member(&mut self, member: &'static Member, value: &dyn Encode) {
        self.item = member.item.unwrap_or(self.usual_item);
        self.value(member.xml, value);
    }
}

/// Escapes markup and carriage returns, which a parser would turn into line feeds. What XML cannot hold is replaced:
/// requests cannot store it, but an error message may quote it.
fn escape(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'<' | b'>' | b'&')) {
        return Cow::Borrowed(text);
    }
    let is_forbidden = |c: char| !matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    quick_xml::escape::partial_escape(text).replace('\r', "&#13;").replace(is_forbidden, "\u{fffd}").into()
}
