//! Writes down what each call of the provider needs, and which resources the provider was working on. It refuses nothing,
//! so one run shows all that a deployer lacks.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use mocklord_core::scope::Scope;
use mocklord_engine::access::{Permissions, Run, Warden};
use mocklord_engine::cloud::Call;
use mocklord_wire::error::Result;

/// A longer text is a document or a script, and tells no resource from another.
pub const LONGEST_NAME: usize = 300;

#[derive(Debug, Default)]
pub struct Audit(Mutex<Log>);

#[derive(Debug, Default)]
pub struct Log {
    pub calls: Vec<Audited>,
    pub spans: Vec<Span>,
}

#[derive(Debug)]
pub struct Audited {
    pub scope: Scope,
    pub action: &'static str,
    pub permissions: Permissions,
    /// Those of its parameters, and the IDs of what it has changed.
    pub texts: BTreeSet<String>,
    /// The Terraform types that manage what it has changed.
    pub types: Vec<&'static str>,
}

/// One request of Terraform's to the provider.
#[derive(Debug)]
pub struct Span {
    pub is_managed: bool,
    pub type_name: String,
    pub id: Option<String>,
    /// Those of the resource, before and after.
    pub texts: BTreeSet<String>,
    /// The calls that were made meanwhile, for this resource or for another.
    pub calls: Range<usize>,
}

impl Audit {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Warden for Audit {
    fn watches(&self, call: &Call) -> bool {
        !is_for_itself(call)
    }

    fn review(&self, run: &Run) -> Result<()> {
        let (call, changes) = (run.call, run.changes());
        let mut texts = BTreeSet::from_iter(changes.iter().map(|change| change.key.name.to_string()));
        let Ok(()) = call.fields().try_each_text(&mut |member, text| {
            texts.extend((text.len() <= LONGEST_NAME && !member.is_sensitive).then(|| text.to_owned()));
            Ok::<(), Infallible>(())
        });
        let kinds = changes.iter().filter_map(|change| run.cloud.services.kind(change.key.space));
        let types = kinds.flat_map(|kind| kind.terraform_types).copied().collect();
        let permissions = run.permissions();
        self.log().calls.push(Audited {
            scope: call.scope.clone(),
            action: call.action.name,
            permissions,
            texts,
            types,
        });
        Ok(())
    }
}

/// Whether the provider makes a call to become the deployer, or to learn about the account and to go on if it is refused.
fn is_for_itself(call: &Call) -> bool {
    match (call.service.prefix(), call.action.name) {
        ("sts", _) | ("ec2", "DescribeAccountAttributes") => true,
        ("iam", "GetUser") => call.fields().get("UserName").is_none(),
        _ => false,
    }
}
