//! Task definitions, as the revisions of their families.

mod container;
mod fargate;
mod logs;
mod needs;
mod ports;
mod size;
#[cfg(test)]
mod tests;
mod whole;

use mocklord_core::access::Job;
use mocklord_core::prelude::*;
use mocklord_core::rules::NAME_FORMAT;
use mocklord_core::tagging::listed;
use mocklord_wire::model::reshape;

pub use self::needs::roles;
pub use self::ports::is_port_name;
use super::api::{
    Compatibility, ContainerDefinition as Container, NetworkMode, SortOrder,
    TaskDefinitionFamilyStatus as FamilyStatus, TaskDefinitionField, TaskDefinitionStatus as Status, TransportProtocol,
};
use super::service::Service;
use super::tags::TAGS;
use super::{api, code, is_name, paging, rules, text};

/// The name under which a recording keeps a revision's number.
pub const REVISION: &str = "revision";
/// By the name of its family.
const ACTIVE_IN: Alias<Definition> = Alias::new("active-task-definition");

/// It outlasts its revisions, since no number is given twice.
#[derive(Debug, Clone)]
pub struct Family {
    name: Id<Self>,
    last_revision: i32,
}

impl Resource for Family {
    const KIND: &Kind = &Kind::new("ecs:task-family", code::CLIENT, "There is no family {}")
        .without_arn()
        .terraform(&[])
        .holds_no_data()
        .named_by("family");

    type Description = api::TaskDefinition;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, _: &Snapshot) -> api::TaskDefinition {
        api::TaskDefinition { family: self.name.shown(), revision: Some(self.last_revision), ..Default::default() }
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

#[derive(Debug, Clone)]
pub struct Definition {
    /// As `family:revision`.
    id: Id<Self>,
    family: Id<Family>,
    pub settings: api::TaskDefinition,
}

impl Resource for Definition {
    const KIND: &Kind = &Kind::new("ecs:task-definition", code::CLIENT, "Unable to describe task definition {}.")
        .arn("ecs:{region}:{account}:task-definition/{id}")
        .terraform(&["aws_ecs_task_definition"])
        .holds_no_data()
        .assumed(&crate::assume::DEFINITION)
        .named_by("family");

    type Description = api::TaskDefinition;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::TaskDefinition {
        self.settings.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.family);
        if self.is_active() {
            links.alias(&ACTIVE_IN, &self.family);
            self.roles().for_each(|role| links.mentions_arn(known::ROLE, role));
        }
    }

    fn ownership(&self) -> Ownership {
        if self.is_active() { Ownership::Owned } else { Ownership::Gone }
    }

    /// An earlier revision may be kept only as a record.
    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        let is_latest = Self::latest(cx, self.family.as_str()).is_some_and(|latest| latest.id == self.id);
        if is_latest { needs::jobs(cx, &self.settings) } else { Vec::new() }
    }
}

impl Definition {
    fn latest(cx: &Snapshot, family: &str) -> Option<Arc<Self>> {
        cx.all_by(&ACTIVE_IN, &family).max_by_key(|definition| definition.settings.revision)
    }

    /// By `family:revision` or an ARN. Without a revision, it is the latest active one.
    pub fn named(cx: &Snapshot, reference: &str) -> Result<Arc<Self>> {
        let name = cx.id_or_arn(Self::KIND, reference);
        let Some((_, revision)) = name.rsplit_once(':') else {
            return Self::latest(cx, name).ok_or_else(|| Self::KIND.not_found(name));
        };
        ensure!(
            revision.parse::<u32>().is_ok(),
            code::INVALID,
            [taskDefinition],
            "Invalid revision number. Number: {revision}"
        );
        cx.get(name)
    }

    /// One that new tasks can be started from.
    pub fn launchable(cx: &Snapshot, reference: &str) -> Result<Arc<Self>> {
        let definition = Self::named(cx, reference)?;
        admit!(cx, rules::LAUNCH, definition.is_active(), code::CLIENT, [taskDefinition], "TaskDefinition is inactive");
        Ok(definition)
    }

    fn revision(cx: &Snapshot, reference: &str) -> Result<Self> {
        let has_revision = cx.id_or_arn(Self::KIND, reference).contains(':');
        ensure!(has_revision, code::INVALID, [taskDefinition], "Revision is missing from {reference}");
        Self::named(cx, reference).map(Arc::unwrap_or_clone)
    }

    fn is_active(&self) -> bool {
        self.settings.status == Some(Status::Active)
    }

    pub fn roles(&self) -> impl Iterator<Item = &str> {
        [&self.settings.execution_role_arn, &self.settings.task_role_arn]
            .into_iter()
            .map(text)
            .filter(|role| !role.is_empty())
    }
}

impl api::TaskDefinition {
    pub fn mode(&self) -> &NetworkMode {
        self.network_mode.as_ref().unwrap_or(&NetworkMode::Bridge)
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.container_definitions.iter().find(|container| container.name() == name)
    }

    pub fn port_mappings(&self) -> impl Iterator<Item = &api::PortMapping> {
        self.container_definitions.iter().flat_map(|container| &container.port_mappings)
    }

    pub fn is_for_windows(&self) -> bool {
        let family = self.runtime_platform.as_ref().and_then(|platform| platform.operating_system_family.as_ref());
        family.is_some_and(|family| *family != api::OSFamily::Linux)
    }

    fn has_execution_role(&self) -> bool {
        !text(&self.execution_role_arn).is_empty()
    }

    fn fill_in(&mut self) {
        let mode = self.mode().clone();
        let shares_ports = matches!(mode, NetworkMode::Awsvpc | NetworkMode::Host);
        for container in &mut self.container_definitions {
            container.cpu.get_or_insert(0);
            container.essential.get_or_insert(true);
            for mapping in &mut container.port_mappings {
                mapping.protocol.get_or_insert(TransportProtocol::Tcp);
                mapping.host_port.take_if(|port| *port == 0 && mode == NetworkMode::Host);
                let usual = mapping.container_port.map(|port| if shares_ports { port } else { 0 });
                mapping.host_port = mapping.host_port.or(usual);
            }
            if let Some(check) = &mut container.health_check {
                check.interval.get_or_insert(30);
                check.timeout.get_or_insert(5);
                check.retries.get_or_insert(3);
            }
        }
    }

    /// What it can run on, whatever it requires.
    fn find_compatibilities(&self) -> Vec<Compatibility> {
        let fits = [
            (Compatibility::External, *self.mode() != NetworkMode::Awsvpc),
            (Compatibility::Ec2, true),
            (Compatibility::ManagedInstances, matches!(self.mode(), NetworkMode::Awsvpc | NetworkMode::Host)),
            (Compatibility::Fargate, fargate::check(self).is_ok()),
        ];
        fits.into_iter()
            .filter(|(kind, fits)| *fits || self.requires_compatibilities.contains(kind))
            .map(|(kind, _)| kind)
            .collect()
    }
}

impl Container {
    pub fn name(&self) -> &str {
        text(&self.name)
    }
}

pub fn register_task_definition(
    tx: &mut Tx,
    input: api::RegisterTaskDefinitionInput,
) -> Result<api::RegisterTaskDefinitionOutput> {
    let family = Id::<Family>::new(text(&input.family));
    admit!(
        tx,
        NAME_FORMAT,
        is_name(family.as_str()),
        code::CLIENT,
        [family],
        "Family contains invalid characters: '{family}'"
    );
    let mut settings: api::TaskDefinition = reshape(&input);
    settings.fill_in();
    tx.admit(rules::DEFINITION, whole::check(&settings))?;
    if settings.requires_compatibilities.contains(&Compatibility::Fargate) {
        tx.admit(rules::FARGATE, fargate::check(&settings))?;
    }
    let last = tx.find::<Family>(&family).map_or(0, |family| family.last_revision);
    let is_free = |cx: &Snapshot, revision: &i32| {
        *revision > 0 && cx.find::<Definition>(format!("{family}:{revision}")).is_none()
    };
    let revision = tx.generate_first(REVISION, |_| last.checked_add(1).into_iter(), is_free)?;
    let revision =
        revision.ok_or_else(|| error!(code::CLIENT, [family], "The family {family} has too many revisions."))?;
    let id = Id::new(format!("{family}:{revision}"));
    let settings = api::TaskDefinition {
        task_definition_arn: tx.arn(&id),
        revision: Some(revision),
        status: Some(Status::Active),
        registered_at: Some(tx.now()),
        registered_by: Some(tx.scope().global_arn("iam", "root")),
        compatibilities: settings.find_compatibilities(),
        cpu: size::cpu(&settings).ok().flatten().map(|units| units.to_string()),
        memory: size::memory(&settings).ok().flatten().map(|mebibytes| mebibytes.to_string()),
        ..settings
    };
    let tags = TAGS.requested(tx, &input.tags)?;
    tx.put(Family { name: family.clone(), last_revision: last.max(revision) });
    let definition = tx.create(Definition { id, family, settings }, tags);
    Ok(api::RegisterTaskDefinitionOutput { task_definition: Some(definition.describe(tx)), tags: input.tags })
}

pub fn describe_task_definition(
    cx: &Snapshot,
    input: api::DescribeTaskDefinitionInput,
) -> Result<api::DescribeTaskDefinitionOutput> {
    let definition = Definition::named(cx, &input.task_definition)?;
    let tags =
        if input.include.contains(&TaskDefinitionField::Tags) { listed(&cx.tags(&definition.id)) } else { Vec::new() };
    Ok(api::DescribeTaskDefinitionOutput { task_definition: Some(definition.describe(cx)), tags })
}

/// Despite its name, the prefix is a family's whole name.
pub fn list_task_definitions(
    cx: &Snapshot,
    input: api::ListTaskDefinitionsInput,
) -> Result<api::ListTaskDefinitionsOutput> {
    let mut definitions = match &input.family_prefix {
        Some(family) => Vec::from_iter(cx.linked::<Definition, _>(&Id::<Family>::new(family))),
        None => cx.all().collect(),
    };
    definitions.retain(|it| it.settings.status.as_ref() == Some(input.status.as_ref().unwrap_or(&Status::Active)));
    let key = |definition: &Arc<Definition>| {
        let key = format!("{} {:010}", definition.family, definition.settings.revision.unwrap_or_default());
        match input.sort {
            Some(SortOrder::Desc) => key.bytes().map(|byte| format!("{:02x}", !byte)).collect(),
            _ => key,
        }
    };
    let (page, next_token) =
        paging(input.max_results, input.next_token.clone()).by_key(paging::sorted(definitions, key))?;
    Ok(api::ListTaskDefinitionsOutput {
        task_definition_arns: page.iter().filter_map(|it| cx.arn(&it.id)).collect(),
        next_token,
    })
}

pub fn list_task_definition_families(
    cx: &Snapshot,
    input: api::ListTaskDefinitionFamiliesInput,
) -> Result<api::ListTaskDefinitionFamiliesOutput> {
    let has_status = |family: &Family| match input.status {
        Some(FamilyStatus::Active) => cx.count_by(&ACTIVE_IN, &family.name) > 0,
        Some(FamilyStatus::Inactive) => cx.count_by(&ACTIVE_IN, &family.name) == 0,
        _ => true,
    };
    let paging = paging(input.max_results, input.next_token.clone());
    let families = paging
        .records::<Family>(cx)
        .filter(|family| family.name.as_str().starts_with(text(&input.family_prefix)))
        .filter(|family| cx.count_linked::<Definition, _>(&family.name) > 0 && has_status(family));
    let (families, next_token) = paging.by_id(families)?;
    Ok(api::ListTaskDefinitionFamiliesOutput {
        families: families.iter().map(|it| it.name.to_string()).collect(),
        next_token,
    })
}

pub fn deregister_task_definition(
    tx: &mut Tx,
    input: api::DeregisterTaskDefinitionInput,
) -> Result<api::DeregisterTaskDefinitionOutput> {
    let mut definition = Definition::revision(tx, &input.task_definition)?;
    if definition.is_active() {
        definition.settings.status = Some(Status::Inactive);
        definition.settings.deregistered_at = Some(tx.now());
    }
    Ok(api::DeregisterTaskDefinitionOutput { task_definition: Some(tx.put(definition).describe(tx)) })
}

/// One that a service still uses stays as `DELETE_IN_PROGRESS`.
fn delete(tx: &mut Tx, reference: &str) -> Result<api::TaskDefinition> {
    let mut definition = Definition::revision(tx, reference)?;
    ensure!(
        !definition.is_active(),
        code::CLIENT,
        [taskDefinitions],
        "The specified task definition is still in ACTIVE status. Please deregister the target and try again."
    );
    definition.settings.status = Some(Status::DeleteInProgress);
    definition.settings.delete_requested_at = Some(tx.now());
    let definition = tx.put(definition);
    if tx.count_linked::<Service, _>(&definition.id) == 0 {
        tx.delete::<Definition>(&definition.id)?;
    }
    Ok(definition.describe(tx))
}

pub fn delete_task_definitions(
    tx: &mut Tx,
    input: api::DeleteTaskDefinitionsInput,
) -> Result<api::DeleteTaskDefinitionsOutput> {
    let mut output = api::DeleteTaskDefinitionsOutput::default();
    for reference in input.task_definitions {
        match delete(tx, &reference) {
            Ok(definition) => output.task_definitions.push(definition),
            Err(error) => output.failures.push(api::Failure {
                arn: Some(reference),
                reason: Some(error.message().into()),
                detail: None,
            }),
        }
    }
    Ok(output)
}
