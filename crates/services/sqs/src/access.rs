//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};

use super::queue::name_in;

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagQueue");
    if let Some(queue) = needs.text("QueueUrl").or_else(|| needs.text("QueueName")) {
        let arn = needs.cx.scope().arn("sqs", name_in(&queue));
        needs.amend(|own| own.on(arn));
    }
}
