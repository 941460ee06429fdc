//! Where a route sends its traffic.

use super::route::Destination;
use crate::services::ec2::cidr::Family;
use crate::services::ec2::instance::Instance;
use crate::services::ec2::interface::Interface;
use crate::services::ec2::internet_gateway::InternetGateway;
use crate::services::ec2::prelude::*;
use crate::services::ec2::vpc::Vpc;

/// A resource that a route can lead to.
pub trait Hop: Resource {
    /// Whether it takes traffic from this VPC. A route to one that no longer does is a blackhole.
    fn serves(&self, cx: &Snapshot, vpc: &Id<Vpc>) -> bool;

    /// Refuses it as the target of a new route, given that it does not serve the table's VPC.
    fn refusal(&self, cx: &Snapshot, table: &str) -> Result<()> {
        admit!(
            cx,
            rules::SAME_NETWORK,
            false,
            INVALID_VALUE,
            "route table {table} and network gateway {} belong to different networks",
            self.id()
        );
        Ok(())
    }
}

/// Declares the kinds of target, each with the member of a route that shows it.
macro_rules! targets {
    ($($kind:ident => $member:ident,)*) => {
        #[derive(Debug, Clone, PartialEq, Eq)]
        pub enum Target {
            Local,
            $($kind(Id<$kind>),)*
        }

        impl Target {
            /// Goes by the ID's prefix, as AWS does for whatever is given as `GatewayId`.
            fn with_id(id: &str) -> Option<Self> {
                $(if $kind::KIND.is_well_formed(id) {
                    return Some(Self::$kind(Id::new(id)));
                })*
                (id == "local").then_some(Self::Local)
            }

            pub fn link(&self, links: &mut Links) {
                match self {
                    Self::Local => {}
                    $(Self::$kind(id) => links.mentions(id),)*
                }
            }

            pub fn admit(&self, cx: &Snapshot, table: &str, vpc: &Id<Vpc>) -> Result<()> {
                match self {
                    Self::Local => Ok(()),
                    $(Self::$kind(id) => {
                        let hop = cx.get::<$kind>(id)?;
                        if hop.serves(cx, vpc) { Ok(()) } else { hop.refusal(cx, table) }
                    })*
                }
            }

            fn fill(&self, cx: &Snapshot, vpc: &Id<Vpc>, route: &mut api::Route) {
                let is_active = match self {
                    Self::Local => route.gateway_id.replace("local".into()).is_none(),
                    $(Self::$kind(id) => {
                        route.$member = id.shown();
                        cx.find::<$kind>(id).is_some_and(|hop| hop.serves(cx, vpc))
                    })*
                };
                route.state = Some(if is_active { api::RouteState::Active } else { api::RouteState::Blackhole });
            }
        }
    };
}

targets! {
    Interface => network_interface_id,
    InternetGateway => gateway_id,
}

/// The parameters that name a target, each with the kind that it takes.
pub type Named<'a> = [(&'a Option<String>, &'static Kind)];

impl Target {
    pub fn requested(cx: &Snapshot, named: &Named) -> Result<Self> {
        let mut named = named.iter().filter_map(|(id, kind)| Some((given(id)?, *kind)));
        let expected = "The request must contain exactly one of gatewayId, natGatewayId, networkInterfaceId, \
                        vpcPeeringConnectionId, egressOnlyInternetGatewayId, transitGatewayId, localGatewayId, \
                        carrierGatewayId, vpcEndpointId or instanceId";
        let Some((id, kind)) = named.next() else { refuse!("MissingParameter", "{expected}") };
        ensure!(named.next().is_none(), INVALID_COMBINATION, "{expected}");
        if kind.name == Instance::KIND.name || Instance::KIND.is_well_formed(id) {
            return Ok(Self::Interface(cx.get::<Instance>(id)?.only_interface(cx)?.id));
        }
        let is_any_gateway = kind.name == InternetGateway::KIND.name;
        Self::with_id(id).filter(|_| is_any_gateway || kind.is_well_formed(id)).ok_or_else(|| match is_any_gateway {
            true => error!("InvalidGatewayID.NotFound", "The gateway ID '{id}' does not exist"),
            false => kind.not_found(id),
        })
    }

    pub fn can_take_local_traffic(&self) -> bool {
        matches!(self, Self::Local | Self::Interface(_))
    }

    pub fn check_family(&self, _family: Family, _destination: &Destination) -> Result<()> {
        Ok(())
    }

    /// A route with this target and its state.
    pub fn shown(&self, cx: &Snapshot, vpc: &Id<Vpc>) -> api::Route {
        let mut route = api::Route::default();
        self.fill(cx, vpc, &mut route);
        if let Self::Interface(id) = self
            && let Some(interface) = cx.find::<Interface>(id)
        {
            route.instance_id = interface.attachment.as_ref().and_then(|attachment| attachment.instance.shown());
            route.instance_owner_id = route.instance_id.as_ref().and(cx.owner());
        }
        route
    }
}

impl Hop for Interface {
    fn serves(&self, _: &Snapshot, vpc: &Id<Vpc>) -> bool {
        self.vpc == *vpc
    }
}

impl Hop for InternetGateway {
    fn serves(&self, _: &Snapshot, vpc: &Id<Vpc>) -> bool {
        self.vpc.as_ref() == Some(vpc)
    }
}
