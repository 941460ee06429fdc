//! Tells the audit which resource each of Terraform's requests is about.

use mocklord_terraform::plugin::messages::{ApplyReply, ChangeRequest, ConfigRequest, ReadReply, ReadRequest};
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{self, ValueExt};
use mocklord_terraform::plugin::{Method, Reply, Request};

use crate::run::audit::{Audit, LONGEST_NAME, Span};
use crate::stand_in::decode_found;

/// `since` is how many calls there had been when the request came.
pub fn note(audit: &Audit, since: usize, request: &Request, reply: &Reply) {
    let until = audit.log().calls.len();
    if let Some(span) = (since < until).then(|| span(request, reply)).flatten() {
        audit.log().spans.push(Span { calls: since..until, ..span });
    }
}

fn span(request: &Request, reply: &Reply) -> Option<Span> {
    let (type_name, before, after) = match request.method() {
        Method::Read => {
            let ReadRequest { type_name, state, .. } = request.decode().ok()?;
            (type_name, state, value::decode(reply.decode::<ReadReply>().ok()?.state.as_ref()))
        }
        Method::Plan => {
            let ChangeRequest { type_name, prior, wanted, .. } = request.decode().ok()?;
            (type_name, prior, value::decode(wanted.as_ref()))
        }
        Method::Apply => {
            let ChangeRequest { type_name, prior, .. } = request.decode().ok()?;
            (type_name, prior, value::decode(reply.decode::<ApplyReply>().ok()?.state.as_ref()))
        }
        Method::ReadDataSource | Method::OpenEphemeral => {
            let ConfigRequest { type_name, config } = request.decode().ok()?;
            (type_name, config, decode_found(reply, request.mode()).ok()?.0)
        }
        _ => return None,
    };
    let before = value::decode(before.as_ref());
    let texts = [&before, &after].into_iter().flat_map(|values| values.texts());
    let texts = texts.filter(|text| text.len() <= LONGEST_NAME).map(str::to_owned).collect();
    let id = after.text("id").or(before.text("id")).map(str::to_owned);
    Some(Span { is_managed: request.mode() == Mode::Managed, type_name, id, texts, calls: 0..0 })
}
