//! What calls need of their caller.

use mocklord_core::access::{Access, Needs};
use mocklord_core::prelude::*;

use super::PRINCIPAL;
use super::group::{self, LogGroup};

pub const ACCESS: Access = Access::new(needs);

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    needs.tagging = needs.tagging.take().map(|tagging| tagging.or("logs:TagLogGroup"));
    needs.passes("roleArn", PRINCIPAL);
    let Some(name) = needs.text("logGroupName").or_else(|| needs.text("resourceArn")) else { return };
    let name = needs.cx.id_or_arn(LogGroup::KIND, &name);
    let group = group::arn(needs.cx, name.trim_end_matches(":*"));
    let stream = format!("{group}:log-stream:{}", needs.text("logStreamName").unwrap_or_default());
    // The actions on tags know a group by its plain ARN, and the others as a stream without a name.
    let spellings = if needs.operation.ends_with("Resource") { [group, stream] } else { [stream, group] };
    for need in needs.own.iter_mut().chain(&mut needs.tagging) {
        need.arns.extend_from_slice(&spellings);
    }
}
