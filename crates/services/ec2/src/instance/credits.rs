//! The CPU credits of burstable instances.

use api::UnsuccessfulInstanceCreditSpecificationErrorCode as Code;

use super::{Instance, State, description};
use crate::account::Settings;
use crate::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Credits {
    Standard,
    Unlimited,
}

impl Credits {
    /// Whether a type is of a burstable family: `t2`, `t3a`, `t4g` and so on.
    pub fn apply_to(instance_type: &str) -> bool {
        matches!(instance_type.as_bytes(), [b't', b'2'..=b'9', ..])
    }

    pub fn for_launch(
        cx: &Snapshot,
        instance_type: &str,
        asked: Option<&api::CreditSpecificationRequest>,
    ) -> Result<Self> {
        let asked = asked.and_then(|it| given(&it.cpu_credits)).map(Self::parse).transpose()?;
        let family = instance_type.split('.').next().unwrap_or_default();
        admit!(
            cx,
            rules::INSTANCE_FEATURES,
            asked.is_none() || instance_type.starts_with('t'),
            code::INSTANCE_CREDIT_SPECIFICATION_NOT_SUPPORTED,
            [InstanceType, CpuCredits],
            "The instance type {instance_type} does not support a credit specification."
        );
        Ok(if Self::apply_to(instance_type) {
            asked.unwrap_or_else(|| Self::default_for(cx, family))
        } else {
            Self::Standard
        })
    }

    fn default_for(cx: &Snapshot, family: &str) -> Self {
        Settings::of(cx).cpu_credits.get(family).copied().unwrap_or(if family == "t2" {
            Self::Standard
        } else {
            Self::Unlimited
        })
    }

    fn parse(text: &str) -> Result<Self> {
        let known = [Self::Standard, Self::Unlimited].into_iter().find(|credits| credits.as_str() == text);
        known.ok_or_else(|| {
            error!(
                code::INVALID_CPU_CREDITS_MALFORMED,
                [CpuCredits],
                "The CPU credit option '{text}' is not valid. Valid values are standard and unlimited."
            )
        })
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Unlimited => "unlimited",
        }
    }
}

pub fn describe_instance_credit_specifications(
    cx: &Snapshot,
    input: api::DescribeInstanceCreditSpecificationsInput,
) -> Result<api::DescribeInstanceCreditSpecificationsOutput> {
    const FILTERS: Filters<api::InstanceCreditSpecification> = filters! { "instance-id" => instance_id };
    let (selection, paging) = (FILTERS.select(cx, &input.filters)?, Paging::new(input.max_results, input.next_token));
    let is_listing = input.instance_ids.is_empty() && input.filters.is_empty();
    let (instance_credit_specifications, next_token) =
        description::page(cx, &input.instance_ids, &paging, |instance| {
            let shown = api::InstanceCreditSpecification {
                instance_id: instance.id.shown(),
                cpu_credits: text(instance.credits.as_str()),
            };
            ((!is_listing || instance.credits == Credits::Unlimited) && selection.matches(&shown)).then_some(shown)
        })?;
    Ok(api::DescribeInstanceCreditSpecificationsOutput { instance_credit_specifications, next_token })
}

pub fn modify_instance_credit_specification(
    tx: &mut Tx,
    input: api::ModifyInstanceCreditSpecificationInput,
) -> Result<api::ModifyInstanceCreditSpecificationOutput> {
    let mut output = api::ModifyInstanceCreditSpecificationOutput::default();
    for change in input.instance_credit_specifications {
        let (id, credits) = (change.instance_id, Credits::parse(&change.cpu_credits.unwrap_or_default())?);
        let (code, problem) = match tx.edit::<Instance>(&id) {
            Err(_) => (Code::InvalidInstanceIdNotFound, "does not exist"),
            Ok(instance) if instance.state == State::Terminated => (Code::IncorrectInstanceState, "is terminated"),
            Ok(instance) if !Credits::apply_to(&instance.instance_type) => {
                (Code::InstanceCreditSpecificationNotSupported, "is not of a burstable type")
            }
            Ok(instance) => {
                tx.put(Instance { credits, ..instance });
                output
                    .successful_instance_credit_specifications
                    .push(api::SuccessfulInstanceCreditSpecificationItem { instance_id: Some(id) });
                continue;
            }
        };
        let error = api::UnsuccessfulInstanceCreditSpecificationItemError {
            code: Some(code),
            message: Some(format!("The instance '{id}' {problem}.")),
        };
        output
            .unsuccessful_instance_credit_specifications
            .push(api::UnsuccessfulInstanceCreditSpecificationItem { instance_id: Some(id), error: Some(error) });
    }
    Ok(output)
}

fn family_default(
    cx: &Snapshot,
    family: api::UnlimitedSupportedInstanceFamily,
) -> Option<api::InstanceFamilyCreditSpecification> {
    Some(api::InstanceFamilyCreditSpecification {
        cpu_credits: text(Credits::default_for(cx, family.as_str()).as_str()),
        instance_family: Some(family),
    })
}

pub fn get_default_credit_specification(
    cx: &Snapshot,
    input: api::GetDefaultCreditSpecificationInput,
) -> Result<api::GetDefaultCreditSpecificationOutput> {
    Ok(api::GetDefaultCreditSpecificationOutput {
        instance_family_credit_specification: family_default(cx, input.instance_family),
    })
}

pub fn modify_default_credit_specification(
    tx: &mut Tx,
    input: api::ModifyDefaultCreditSpecificationInput,
) -> Result<api::ModifyDefaultCreditSpecificationOutput> {
    let credits = Credits::parse(&input.cpu_credits)?;
    Settings::change(tx, |settings| settings.cpu_credits.extend([(input.instance_family.to_string(), credits)]));
    Ok(api::ModifyDefaultCreditSpecificationOutput {
        instance_family_credit_specification: family_default(tx, input.instance_family),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn credits_start_from_the_family_and_only_burstable_types_change_them() {
        let network = Network::start();
        let aws = &network.aws;
        aws.ok("ModifyDefaultCreditSpecification", json!({"InstanceFamily": "t3", "CpuCredits": "standard"}));
        let ids = [network.instance(json!({})), network.instance(json!({"InstanceType": "m5.large"}))];
        let credits = || {
            let mut reply = aws.ok("DescribeInstanceCreditSpecifications", json!({"InstanceIds": [ids[0]]}));
            reply["InstanceCreditSpecifications"][0]["CpuCredits"].take()
        };
        assert_eq!(credits(), "standard");
        let changes = ids.each_ref().map(|id| json!({"InstanceId": id, "CpuCredits": "unlimited"}));
        let reply = aws.ok("ModifyInstanceCreditSpecification", json!({"InstanceCreditSpecifications": changes}));
        assert_eq!(each(&reply["UnsuccessfulInstanceCreditSpecifications"], "InstanceId"), ids[1..]);
        assert_eq!(credits(), "unlimited");
    }
}
