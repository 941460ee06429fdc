//! What a load, a replay or a restore would undo, so that the dashboard can ask first.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use mocklord_core::store::Ownership;
use mocklord_engine::cloud::State;
use mocklord_engine::inventory::{self, Item};
use mocklord_engine::recording::Event;
use mocklord_engine::sandbox::{ReplayError, Sandbox, Writer};
use mocklord_wire::protocol::Response;
use serde::Serialize;

use super::{Request, recorder, reply};

/// How many resources are named.
const EXAMPLES: usize = 8;

#[derive(Default, Serialize)]
struct Preview {
    deleted: Affected,
    changed: Affected,
}

#[derive(Default, Serialize)]
struct Affected {
    count: usize,
    examples: Vec<String>,
}

impl Affected {
    /// What a user made is named before the parts that came with it.
    fn add(&mut self, item: &Item) {
        self.count += 1;
        let position = if item.is_owned() { 0 } else { self.examples.len() };
        self.examples.insert(position, item.to_string());
        self.examples.truncate(EXAMPLES);
    }
}

pub fn load(sandbox: &Sandbox, request: &Request) -> Response {
    preview(sandbox, |writer| writer.state_after_load(&request.body))
}

pub fn replay(sandbox: &Sandbox, _: &Request) -> Response {
    preview(sandbox, Writer::state_after_replay)
}

pub fn restore(sandbox: &Sandbox, request: &Request) -> Response {
    preview(sandbox, |writer| Ok(writer.state_after(&Event::Restore { name: request.name.clone() })?))
}

fn preview(sandbox: &Sandbox, rehearse: impl FnOnce(&mut Writer) -> Result<State, ReplayError>) -> Response {
    match sandbox.inspect(|writer| Ok((writer.state().clone(), rehearse(writer)?))) {
        Ok((before, after)) => reply(&compare(sandbox, &before, &after)),
        Err(error) => recorder::refused(&error),
    }
}

fn compare(sandbox: &Sandbox, before: &State, after: &State) -> Preview {
    let now = sandbox.clock.now();
    let hasher = RandomState::new();
    let content = |item: &Item| hasher.hash_one((&item.details, &item.tags));

    let mut remaining = HashMap::new();
    inventory::each(&sandbox.cloud, after, now, &mut |item| {
        if item.ownership != Ownership::Gone {
            remaining.insert(item.identity(), content(&item));
        }
    });
    let mut preview = Preview::default();
    inventory::each(&sandbox.cloud, before, now, &mut |item| match remaining.get(&item.identity()) {
        _ if item.is_pristine || item.ownership == Ownership::Gone => {}
        Some(&same) if same == content(&item) => {}
        None if !item.is_default => preview.deleted.add(&item),
        _ => preview.changed.add(&item),
    });
    preview
}
