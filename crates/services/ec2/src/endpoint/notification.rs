//! Notifications of the connections to an endpoint service. None is ever sent.

use mocklord_core::arn::Arn;

use super::Endpoint;
use super::service::EndpointService;
use crate::prelude::*;

const EVENTS: [&str; 4] = ["Accept", "Connect", "Delete", "Reject"];

#[derive(Debug, Clone)]
pub struct Notification {
    id: Id<Self>,
    service: Option<Id<EndpointService>>,
    endpoint: Option<Id<Endpoint>>,
    topic: String,
    events: Vec<String>,
}

impl Resource for Notification {
    const KIND: &Kind = &Kind::new(
        "ec2:connection-notification",
        code::INVALID_CONNECTION_NOTIFICATION,
        "The connection notification '{}' does not exist",
    )
    .without_arn()
    .terraform(&["aws_vpc_endpoint_connection_notification"])
    .holds_no_data()
    .prefix("vpce-nfn");

    id_and_description!(api::ConnectionNotification);

    fn describe(&self, cx: &Snapshot) -> api::ConnectionNotification {
        api::ConnectionNotification {
            connection_notification_id: self.id.shown(),
            service_id: self.service.as_ref().and_then(Id::shown),
            vpc_endpoint_id: self.endpoint.as_ref().and_then(Id::shown),
            connection_notification_arn: text(&self.topic),
            connection_events: self.events.clone(),
            connection_notification_type: Some(api::ConnectionNotificationType::Topic),
            connection_notification_state: Some(api::ConnectionNotificationState::Enabled),
            service_region: text(cx.region()),
        }
    }

    fn links(&self, links: &mut Links) {
        self.service.iter().for_each(|service| links.part_of(service));
        self.endpoint.iter().for_each(|endpoint| links.part_of(endpoint));
    }
}

impl Filterable for Notification {
    const FILTERS: Filters<api::ConnectionNotification> = filters! {
        "connection-notification-arn" => connection_notification_arn,
        "connection-notification-id" => connection_notification_id,
        "connection-notification-state" => connection_notification_state,
        "connection-notification-type" => connection_notification_type,
        "service-id" => service_id,
        "vpc-endpoint-id" => vpc_endpoint_id,
    };
}

impl Notification {
    fn save(self, tx: &mut Tx) -> Result<Arc<Self>> {
        for event in &self.events {
            admit!(
                tx,
                rules::ENDPOINT_OPTIONS,
                EVENTS.contains(&event.as_str()),
                code::INVALID_PARAMETER,
                [ConnectionEvents],
                "Invalid connection event: {event}"
            );
        }
        let is_topic = Arn::parse(&self.topic).is_some_and(|arn| arn.service == "sns");
        let own_topic = self.topic.strip_prefix(&tx.scope().arn("sns", ""));
        admit!(
            tx,
            general_rules::SNS_REFERENCE,
            is_topic && own_topic.is_none_or(|name| tx.has(known::TOPIC, name)),
            code::INVALID_PARAMETER,
            [ConnectionNotificationArn, known::TOPIC.missing(&self.topic)],
            "The topic {} does not exist",
            self.topic
        );
        Ok(tx.put(self))
    }
}

pub fn create_vpc_endpoint_connection_notification(
    tx: &mut Tx,
    input: api::CreateVpcEndpointConnectionNotificationInput,
) -> Result<api::CreateVpcEndpointConnectionNotificationOutput> {
    let service = given(&input.service_id).map(|id| tx.get::<EndpointService>(id)).transpose()?;
    let endpoint = given(&input.vpc_endpoint_id).map(|id| tx.get::<Endpoint>(id)).transpose()?;
    ensure!(
        service.is_some() != endpoint.is_some(),
        code::INVALID_PARAMETER,
        [ServiceId, VpcEndpointId],
        "Exactly one of ServiceId and VpcEndpointId must be specified"
    );
    let notification = Notification {
        id: tx.new_id()?,
        service: service.map(|it| it.id.clone()),
        endpoint: endpoint.map(|it| it.id.clone()),
        topic: input.connection_notification_arn,
        events: input.connection_events,
    };
    let connection_notification = Some(notification.save(tx)?.describe(tx));
    Ok(api::CreateVpcEndpointConnectionNotificationOutput { connection_notification, client_token: input.client_token })
}

pub fn describe_vpc_endpoint_connection_notifications(
    cx: &Snapshot,
    input: api::DescribeVpcEndpointConnectionNotificationsInput,
) -> Result<api::DescribeVpcEndpointConnectionNotificationsOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let (connection_notification_set, next_token) =
        describe::<Notification>(cx, input.connection_notification_id.as_slice(), &input.filters, paging)?;
    Ok(api::DescribeVpcEndpointConnectionNotificationsOutput { connection_notification_set, next_token })
}

pub fn modify_vpc_endpoint_connection_notification(
    tx: &mut Tx,
    input: api::ModifyVpcEndpointConnectionNotificationInput,
) -> Result<api::ModifyVpcEndpointConnectionNotificationOutput> {
    let mut notification = tx.edit::<Notification>(&input.connection_notification_id)?;
    set(&mut notification.topic, input.connection_notification_arn);
    if !input.connection_events.is_empty() {
        notification.events = input.connection_events;
    }
    notification.save(tx)?;
    Ok(api::ModifyVpcEndpointConnectionNotificationOutput { return_value: Some(true) })
}

pub fn delete_vpc_endpoint_connection_notifications(
    tx: &mut Tx,
    input: api::DeleteVpcEndpointConnectionNotificationsInput,
) -> Result<api::DeleteVpcEndpointConnectionNotificationsOutput> {
    let unsuccessful = unsuccessful(&input.connection_notification_ids, |id| {
        tx.delete::<Notification>(id)?;
        Ok(())
    });
    Ok(api::DeleteVpcEndpointConnectionNotificationsOutput { unsuccessful })
}
