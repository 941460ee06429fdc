//! Aliases, each of which shares a state machine's executions between one or two of its versions.

use mocklord_core::prelude::*;

use super::machine::Machine;
use super::{api, code, id_in, paging, quota, rules, version};

#[derive(Debug, Clone)]
pub struct MachineAlias {
    /// `MACHINE:NAME`, as in its ARN.
    id: Id<Self>,
    machine: Id<Machine>,
    pub name: String,
    description: Option<String>,
    routes: Vec<Route>,
    created: Timestamp,
    updated: Timestamp,
}

#[derive(Debug, Clone, PartialEq)]
struct Route {
    version_arn: String,
    weight: i32,
}

impl Resource for MachineAlias {
    const KIND: &Kind = &Kind::new("states:stateMachineAlias", code::RESOURCE_NOT_FOUND, "Resource not found: '{}'")
        .without_arn()
        .terraform(&["aws_sfn_alias"])
        .holds_no_data()
        .named_by("name");

    type Description = api::DescribeStateMachineAliasOutput;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::DescribeStateMachineAliasOutput {
        let route = |route: &Route| api::RoutingConfigurationListItem {
            state_machine_version_arn: Some(route.version_arn.clone()),
            weight: Some(route.weight),
        };
        api::DescribeStateMachineAliasOutput {
            state_machine_alias_arn: cx.arn(&self.machine).map(|machine| format!("{machine}:{}", self.name)),
            name: Some(self.name.clone()),
            description: self.description.clone(),
            routing_configuration: self.routes.iter().map(route).collect(),
            creation_date: Some(self.created),
            update_date: Some(self.updated),
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.machine);
    }
}

impl MachineAlias {
    fn by_arn(cx: &Snapshot, arn: &str) -> Result<Arc<Self>> {
        cx.get(id_in(cx, Machine::KIND, arn)?)
    }

    pub fn routes_to(&self, version_arn: &str) -> bool {
        self.routes.iter().any(|route| route.version_arn == version_arn)
    }
}

/// The routes of a request, and the machine whose versions they lead to.
fn routing(cx: &Snapshot, items: Vec<api::RoutingConfigurationListItem>) -> Result<(Id<Machine>, Vec<Route>)> {
    let route = |item: api::RoutingConfigurationListItem| Route {
        version_arn: item.state_machine_version_arn.unwrap_or_default(),
        weight: item.weight.unwrap_or_default(),
    };
    let routes: Vec<Route> = items.into_iter().map(route).collect();
    let arns: Vec<&str> = routes.iter().map(|route| route.version_arn.as_str()).collect();
    let versions: Option<Vec<_>> = arns.iter().map(|arn| version::named(cx, arn)).collect();
    let Some([first @ (name, _), others @ ..]) = versions.as_deref() else {
        refuse!(
            code::VALIDATION_EXCEPTION,
            [stateMachineVersionArn],
            "Routing configuration must contain state machine version ARNs. Received: [{}]",
            arns.join(", ")
        );
    };
    ensure!(
        others.iter().all(|other| other.0 == *name && other != first),
        code::VALIDATION_EXCEPTION,
        [stateMachineVersionArn],
        "Routing configuration must contain distinct version ARNs of one state machine. Received: [{}]",
        arns.join(", ")
    );
    let weights: Vec<i64> = routes.iter().map(|route| route.weight.into()).collect();
    admit!(
        cx,
        rules::MACHINE,
        weights.iter().sum::<i64>() == 100,
        code::VALIDATION_EXCEPTION,
        [weight],
        "Sum of routing configuration weights must equal 100. Received: {weights:?}"
    );
    let has_versions =
        |it: &Arc<Machine>| others.iter().chain([first]).all(|(_, number)| it.versions.contains_key(number));
    let Some(machine) = cx.find::<Machine>(*name).filter(has_versions) else {
        refuse!(
            code::RESOURCE_NOT_FOUND,
            [stateMachineVersionArn, Machine::KIND.missing(name)],
            "Request references a resource that does not exist: [{}]",
            arns.join(", ")
        );
    };
    Ok((machine.name.clone(), routes))
}

pub fn create_state_machine_alias(
    tx: &mut Tx,
    input: api::CreateStateMachineAliasInput,
) -> Result<api::CreateStateMachineAliasOutput> {
    let (machine, routes) = routing(tx, input.routing_configuration)?;
    let (name, description, now) = (input.name, input.description, tx.now());
    let id = Id::<MachineAlias>::new(format!("{machine}:{name}"));
    let alias = match tx.find::<MachineAlias>(&id) {
        Some(earlier) if (&earlier.routes, &earlier.description) == (&routes, &description) => earlier,
        Some(_) => refuse!(
            code::CONFLICT_EXCEPTION,
            [name, id.conflict()],
            "Failed to create alias because an alias with the same name and a different routing configuration already exists."
        ),
        None => {
            let total = tx.count_linked::<MachineAlias, _>(&machine) + 1;
            tx.admit_quota(quota::ALIASES, total, code::SERVICE_QUOTA_EXCEEDED_EXCEPTION, "Too many aliases.")?;
            tx.put(MachineAlias { id, machine, name, description, routes, created: now, updated: now })
        }
    };
    let state_machine_alias_arn = alias.describe(tx).state_machine_alias_arn;
    Ok(api::CreateStateMachineAliasOutput { creation_date: Some(alias.created), state_machine_alias_arn })
}

pub fn update_state_machine_alias(
    tx: &mut Tx,
    input: api::UpdateStateMachineAliasInput,
) -> Result<api::UpdateStateMachineAliasOutput> {
    let mut alias = Arc::unwrap_or_clone(MachineAlias::by_arn(tx, &input.state_machine_alias_arn)?);
    if !input.routing_configuration.is_empty() {
        let (machine, routes) = routing(tx, input.routing_configuration)?;
        ensure!(
            machine == alias.machine,
            code::VALIDATION_EXCEPTION,
            [stateMachineVersionArn, stateMachineAliasArn],
            "Routing configuration must contain versions of the alias's own state machine, {}.",
            alias.machine
        );
        alias.routes = routes;
    }
    set_some(&mut alias.description, input.description);
    alias.updated = tx.now();
    Ok(api::UpdateStateMachineAliasOutput { update_date: Some(tx.put(alias).updated) })
}

pub fn describe_state_machine_alias(
    cx: &Snapshot,
    input: api::DescribeStateMachineAliasInput,
) -> Result<api::DescribeStateMachineAliasOutput> {
    Ok(MachineAlias::by_arn(cx, &input.state_machine_alias_arn)?.describe(cx))
}

/// Those of a machine, or those that lead to a version.
pub fn list_state_machine_aliases(
    cx: &Snapshot,
    input: api::ListStateMachineAliasesInput,
) -> Result<api::ListStateMachineAliasesOutput> {
    let arn = &input.state_machine_arn;
    let version = version::named(cx, arn);
    let machine = version.map_or_else(|| Machine::by_arn(cx, arn), |(name, _)| cx.get(name))?;
    let paging = paging(input.max_results, input.next_token);
    let aliases =
        paging.linked::<MachineAlias, _>(cx, &machine.name).filter(|it| version.is_none() || it.routes_to(arn));
    let (aliases, next_token) = paging.described(cx, aliases)?;
    Ok(api::ListStateMachineAliasesOutput {
        state_machine_aliases: mocklord_wire::model::reshape(&aliases),
        next_token,
    })
}

pub fn delete_state_machine_alias(
    tx: &mut Tx,
    input: api::DeleteStateMachineAliasInput,
) -> Result<api::DeleteStateMachineAliasOutput> {
    if let Some(alias) = tx.find::<MachineAlias>(id_in(tx, Machine::KIND, &input.state_machine_alias_arn)?) {
        tx.delete::<MachineAlias>(&alias.id)?;
    }
    Ok(api::DeleteStateMachineAliasOutput {})
}
