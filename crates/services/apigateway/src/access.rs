//! What calls need of their caller. Policies know a call by its HTTP method, and its resource by its path.

use mocklord_core::access::Needs;
use mocklord_core::policy::UNKNOWN;
use mocklord_wire::model::{Place, ServiceModel};

use crate::PRINCIPAL;

pub fn needs(needs: &mut Needs, model: &ServiceModel) {
    let Some(binding) = model.binding(needs.operation) else { return };
    let template = binding.route.path;
    let mut path = template.strip_prefix("/v2").unwrap_or(template).to_owned();
    for (member, value) in needs.fields.iter().filter(|(member, _)| member.place == Place::Label) {
        // How AWS escapes an ARN within a path is not documented.
        let text = value.as_text().filter(|text| !text.starts_with("arn:")).unwrap_or(UNKNOWN);
        path = path.replace(&format!("{{{}}}", member.query), text);
    }
    let arn = format!("arn:{}:apigateway:{}::{path}", needs.cx.scope().partition(), needs.cx.region());
    needs.rename(binding.route.method);
    needs.amend(|own| own.on(arn));
    for parameter in ["credentials", "authorizerCredentials", "CredentialsArn", "AuthorizerCredentialsArn"] {
        let roles = needs.texts(parameter).into_iter().filter(|arn| arn.contains(":role/"));
        roles.for_each(|role| needs.passes_role(&role, PRINCIPAL));
    }
}
