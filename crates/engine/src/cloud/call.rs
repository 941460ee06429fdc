//! One call of one action, and the checks that every action shares.

use std::convert::Infallible;
use std::sync::Arc;

use mocklord_catalog::WithCatalog;
use mocklord_core::scope::Scope;
use mocklord_core::service::{Action, Service};
use mocklord_core::store::{Snapshot, Unchecked};
use mocklord_core::{admit, rules};
use mocklord_wire::error;
use mocklord_wire::error::{About, Code, Error, Result};
use mocklord_wire::model::{self, Fault, Fields, Parameters, Protocol, Shape, Value};

use crate::code;

#[derive(Clone)]
pub struct Call {
    pub scope: Scope,
    pub service: &'static Service,
    pub action: &'static Action,
    pub access_key: Option<Arc<str>>,
    /// The admission rules that are off for this call alone.
    pub waived_rules: Vec<&'static str>,
    /// The zones that an injected fault has filled for this call.
    pub full_zones: Vec<String>,
    /// Where the values go that the catalog cannot check, if anybody asks.
    pub unchecked: Option<Unchecked>,
    /// Always a structure.
    pub(super) input: Value,
    unknown: Vec<String>,
}

impl Call {
    /// Looks up the action and has `read` take its parameters from wherever they are.
    pub fn new(
        scope: Scope,
        service: &'static Service,
        action: &str,
        read: impl FnOnce(&'static Shape) -> Result<Parameters, Fault>,
    ) -> Result<Self> {
        let name = service.model.name;
        let action = service.actions.get(action).ok_or_else(|| {
            if service.model.has_action(action) {
                error!(
                    Code::NOT_IMPLEMENTED,
                    [About::LackingAction(format!("{name}:{action}"))],
                    "Mocklord does not implement the {name} action {action}"
                )
            } else {
                error!(
                    service.model.protocol().unknown_action_code(),
                    [About::Request],
                    "The action {action} is not valid for {name}"
                )
            }
        })?;
        let Parameters { mut fields, unknown } = read(action.input).map_err(|fault| service.error(&fault))?;
        if let Some(digest) = action.digest {
            fields.replace_blobs(digest);
        }
        Ok(Self {
            scope,
            service,
            action,
            access_key: None,
            waived_rules: Vec::new(),
            full_zones: Vec::new(),
            unchecked: None,
            input: Value::Structure(fields),
            unknown,
        })
    }

    pub fn fields(&self) -> &Fields {
        match &self.input {
            Value::Structure(fields) => fields,
            _ => unreachable!("a call's input is made from fields"),
        }
    }

    /// The same call with some of its texts replaced.
    pub fn with_texts(&self, replace: &impl Fn(&str) -> Option<String>) -> Self {
        let mut call = self.clone();
        call.input.replace_texts(replace);
        call
    }

    /// The names in the request that the action does not have.
    pub fn unknown(&self) -> &[String] {
        &self.unknown
    }

    /// The parameters that were given and have no effect here, though they might on AWS.
    pub fn unmodelled(&self) -> Vec<String> {
        let mut names = self.unknown.clone();
        let Ok(()) = self.fields().try_each(&mut |fields| {
            let unread = self.service.model.unread_in(fields.shape());
            names.extend(unread.filter(|name| fields.get(name).is_some()).map(str::to_owned));
            Ok::<(), Infallible>(())
        });
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(super) fn is_dry_run(&self) -> bool {
        matches!(self.fields().get("DryRun"), Some(Value::Bool(true)))
    }

    pub(super) fn dry_run_answer(&self) -> Error {
        let is_ec2 = self.service.model.protocol() == Protocol::Ec2Query;
        let (code, status) =
            if is_ec2 { (code::DRY_RUN_OPERATION, 412) } else { (code::DRY_RUN_OPERATION_EXCEPTION, 400) };
        Error::new(code, &[About::Request], "Request would have succeeded, but DryRun flag is set.").with_status(status)
    }

    pub(super) fn check(&self, cx: &Snapshot) -> Result<()> {
        let refusal = |fault: Fault| self.service.error(&fault);
        let (region, protocol) = (cx.region(), self.service.model.protocol());
        admit!(
            cx,
            rules::REGION,
            cx.catalog().has_region(region),
            code::AUTH_FAILURE,
            [About::Account],
            "AWS has no region '{region}'"
        );
        if let (Some(name), Protocol::Ec2Query) = (self.unknown.first(), protocol) {
            cx.admit::<()>(rules::UNKNOWN_PARAMETER, Err(refusal(Fault::Unknown(name.clone()))))?;
        }
        model::check_required(self.fields()).map_err(refusal)?;
        if protocol.is_xml() {
            model::check_characters(self.fields()).map_err(refusal)?;
        }
        cx.admit(rules::PARAMETER_VALUE, model::check_values(self.fields()).map_err(refusal))?;
        if !cx.is_admitted() {
            model::check_lengths(self.fields()).map_err(refusal)?;
        }
        Ok(())
    }

    /// Holds the texts to the model's patterns. Only a call that its handler accepts is refused for this, since a
    /// handler's refusal has AWS's own code and words.
    pub(super) fn check_patterns(&self, cx: &Snapshot) -> Result<()> {
        if !cx.enforces(rules::PARAMETER_VALUE) {
            return Ok(());
        }
        let checked = model::check_patterns(self.fields());
        checked.map_err(|fault| rules::PARAMETER_VALUE.refusal(self.service.error(&fault)))
    }
}
