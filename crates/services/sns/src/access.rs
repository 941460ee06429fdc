//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};
use mocklord_wire::model::Value;

use super::{PRINCIPAL, code};

pub const ACCESS: Access = Access::new(needs).denying_with(code::AUTHORIZATION_ERROR);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    needs.key("sns:Endpoint", "Endpoint");
    needs.key("sns:Protocol", "Protocol");
    if let Some(subscription) = needs.text("SubscriptionArn") {
        let topic = subscription.rsplit_once(':').map_or("*", |(topic, _)| topic);
        needs.amend(|own| own.on(topic).on(&subscription));
    }
    if needs.text("AttributeName").is_some_and(|name| name.ends_with("RoleArn")) {
        needs.passes("AttributeValue", PRINCIPAL);
    }
    if let Some(Value::Map(attributes)) = needs.fields.get("Attributes") {
        let roles = attributes.iter().filter(|(name, _)| name.ends_with("RoleArn"));
        let roles = roles.filter_map(|(_, role)| role.as_text()).filter(|role| !role.is_empty());
        roles.for_each(|role| needs.passes_role(role, PRINCIPAL));
    }
}
