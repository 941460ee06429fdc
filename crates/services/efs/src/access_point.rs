//! Access points.

use mocklord_core::prelude::*;
use mocklord_core::tagging::listed;

use super::file_system::FileSystem;
use super::mount_target::MountTarget;
use super::tags::TAGS;
use super::{api, code, id_of, named, paging};

#[derive(Debug, Clone)]
pub struct AccessPoint {
    id: Id<Self>,
    pub system: Id<FileSystem>,
    token: String,
    user: Option<api::PosixUser>,
    root: api::RootDirectory,
}

impl Resource for AccessPoint {
    const KIND: &Kind =
        &Kind::new("elasticfilesystem:access-point", code::ACCESS_POINT_NOT_FOUND, "Access point '{}' does not exist.")
            .arn("elasticfilesystem:{region}:{account}:access-point/{id}")
            .terraform(&["aws_efs_access_point"])
            .holds_no_data()
            .prefix("fsap");

    type Description = api::AccessPointDescription;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::AccessPointDescription {
        let tags = cx.tags(&self.id);
        api::AccessPointDescription {
            client_token: Some(self.token.clone()),
            name: tags.get("Name").map(String::from),
            tags: listed(&tags),
            access_point_id: self.id.shown(),
            access_point_arn: cx.arn(&self.id),
            file_system_id: self.system.shown(),
            posix_user: self.user.clone(),
            root_directory: Some(self.root.clone()),
            owner_id: cx.owner(),
            life_cycle_state: Some(api::LifeCycleState::Available),
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.system);
    }
}

pub fn view(cx: &Snapshot, arn: &str) -> Option<views::AccessPoint> {
    let point = cx.by_arn::<AccessPoint>(arn).ok()?;
    let zones = cx.linked::<MountTarget, _>(&point.system).map(|target| target.subnet.zone.clone()).collect();
    Some(views::AccessPoint { zones })
}

pub fn create_access_point(tx: &mut Tx, input: api::CreateAccessPointInput) -> Result<api::CreateAccessPointOutput> {
    let system = named::<FileSystem>(tx, &input.file_system_id)?.id.clone();
    let mut root = input.root_directory.unwrap_or_default();
    let path = root.path.get_or_insert_with(|| "/".into());
    admit!(
        tx,
        mocklord_core::rules::PARAMETER_VALUE,
        path.starts_with('/'),
        code::VALIDATION_EXCEPTION,
        [Path],
        "The path '{path}' of the root directory must start with a slash"
    );
    let tags = TAGS.requested(tx, &input.tags)?;
    let point = AccessPoint { id: tx.new_id()?, system, token: input.client_token, user: input.posix_user, root };
    Ok(tx.create(point, tags).describe(tx))
}

pub fn describe_access_points(
    cx: &Snapshot,
    input: api::DescribeAccessPointsInput,
) -> Result<api::DescribeAccessPointsOutput> {
    let paging = paging(input.max_results, input.next_token);
    let points = match input.file_system_id {
        Some(id) => paging.linked::<AccessPoint, _>(cx, &named::<FileSystem>(cx, &id)?.id),
        None => paging.named_or_all(cx, input.access_point_id.map(|id| named(cx, &id)).transpose()?),
    };
    let (access_points, next_token) = paging.described(cx, points)?;
    Ok(api::DescribeAccessPointsOutput { access_points, next_token })
}

pub fn delete_access_point(tx: &mut Tx, input: api::DeleteAccessPointInput) -> Result<()> {
    tx.delete::<AccessPoint>(id_of(tx, AccessPoint::KIND, &input.access_point_id)?)?;
    Ok(())
}
