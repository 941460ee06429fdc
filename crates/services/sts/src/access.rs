//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};
use mocklord_core::views;

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    // Anybody may ask who they are.
    needs.own = None;
    let Some(arn) = needs.text("RoleArn") else { return };
    let trust = needs.cx.view::<views::Role>(&arn).unwrap_or_else(|| views::Role::placeholder(&arn)).trust;
    let mut assumption = Need { policies: vec![trust], ..needs.need("AssumeRole").on(arn) };
    for key in ["ExternalId", "RoleSessionName", "SourceIdentity"] {
        assumption.context.set_all(&format!("sts:{key}"), needs.texts(key));
    }
    for (action, parameter) in [("sts:TagSession", "Tags"), ("sts:SetSourceIdentity", "SourceIdentity")] {
        if needs.text(parameter).is_some() {
            needs.others.push(Need { action: action.into(), ..assumption.clone() });
        }
    }
    needs.own = Some(assumption);
}
