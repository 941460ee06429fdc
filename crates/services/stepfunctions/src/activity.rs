//! Activities.

use mocklord_core::prelude::*;

use super::encryption::{self, Key};
use super::tags::TAGS;
use super::{admit_name, api, assume, code, id_in, paging};

#[derive(Debug, Clone)]
pub struct Activity {
    name: Id<Self>,
    key: Option<Key>,
    created: Timestamp,
}

impl Resource for Activity {
    const KIND: &Kind = &Kind::new("states:activity", code::ACTIVITY_DOES_NOT_EXIST, "Activity Does Not Exist: '{}'")
        .arn("states:{region}:{account}:activity:{id}")
        .terraform(&["aws_sfn_activity"])
        .holds_no_data()
        .assumed(&assume::ACTIVITY)
        .named_by("name");

    type Description = api::DescribeActivityOutput;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DescribeActivityOutput {
        api::DescribeActivityOutput {
            activity_arn: cx.arn(&self.name),
            name: self.name.shown(),
            creation_date: Some(self.created),
            encryption_configuration: encryption::shown(self.key.as_ref()),
        }
    }

    fn links(&self, links: &mut Links) {
        self.key.iter().for_each(|key| links.mentions_arn(known::KEY, &key.reference));
    }
}

/// The same request again gives the same activity, and leaves its tags.
pub fn create_activity(tx: &mut Tx, input: api::CreateActivityInput) -> Result<api::CreateActivityOutput> {
    admit_name(tx, &input.name)?;
    let key = encryption::requested(tx, input.encryption_configuration)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    let activity = match tx.find::<Activity>(&input.name) {
        Some(earlier) if earlier.key == key => earlier,
        Some(other) => {
            refuse!(
                code::ACTIVITY_ALREADY_EXISTS,
                [name, other.name.conflict()],
                "Activity already exists: '{}'",
                other.name
            )
        }
        None => tx.create(Activity { name: Id::new(input.name), key, created: tx.now() }, tags),
    };
    Ok(api::CreateActivityOutput { activity_arn: tx.arn(&activity.name), creation_date: Some(activity.created) })
}

pub fn describe_activity(cx: &Snapshot, input: api::DescribeActivityInput) -> Result<api::DescribeActivityOutput> {
    Ok(cx.get::<Activity>(id_in(cx, Activity::KIND, &input.activity_arn)?)?.describe(cx))
}

pub fn list_activities(cx: &Snapshot, input: api::ListActivitiesInput) -> Result<api::ListActivitiesOutput> {
    let paging = paging(input.max_results, input.next_token);
    let (activities, next_token) = paging.described(cx, paging.records::<Activity>(cx))?;
    Ok(api::ListActivitiesOutput { activities: mocklord_wire::model::reshape(&activities), next_token })
}

pub fn delete_activity(tx: &mut Tx, input: api::DeleteActivityInput) -> Result<api::DeleteActivityOutput> {
    if let Some(activity) = tx.find::<Activity>(id_in(tx, Activity::KIND, &input.activity_arn)?) {
        tx.delete::<Activity>(&activity.name)?;
    }
    Ok(api::DeleteActivityOutput {})
}
