// A picture of a VPC: its gateways above, its zones side by side, and in each subnet its routes and what runs there.

import { empty, h, href, truncated, urlState } from "./dom.js";
import { link, status, typeName } from "./model.js";
import { answerView, chosenConnection, questionForm } from "./reach.js";

/** @typedef {import("./model.js").Item} Item */

const MOST_VPCS = 500;
const MOST_SUBNETS = 40;
const MOST_TENANTS = 12;

/** How far a subnet's traffic gets, in the order in which subnets are shown. */
const REACHES = { public: "routed to an internet gateway", private: "default route to another gateway", isolated: "no default route" };
/** The sorts of what runs in a subnet. The rare ones come first, so that a fleet of machines hides none. */
const SORTS = ["database", "gateway", "machine"];

/** What stands at a VPC's edge. */
const EDGE = /gateway|peering|transit-gateway-attachment|vpc-endpoint$/;
const TARGETS = [
  "GatewayId", "NatGatewayId", "TransitGatewayId", "VpcPeeringConnectionId", "EgressOnlyInternetGatewayId",
  "CarrierGatewayId", "InstanceId", "NetworkInterfaceId",
];

/** @param {import("./model.js").Model} model @param {Item[]} items Those that pass the toolbar's filters.
 * @param {import("./reach.js").Answer} answer */
export function networksView(model, items, answer) {
  const vpcs = items.filter((item) => item.kind === "ec2:vpc").sort((a, b) => a.is_default - b.is_default);
  const hops = chosenConnection(answer)?.hops ?? [];
  const passed = hops.map((hop) => model.byId.get(hop.subnet)?.[0]).find(Boolean);
  const chosen = model.byKey.get(urlState().vpc) ?? (passed && model.named(passed, passed.details.VpcId)) ?? vpcs[0];
  const entry = (vpc) =>
    h("a.tall", { href: href({ vpc: vpc.key }), "aria-current": vpc === chosen && "true", "data-key": `vpc ${vpc.key}` },
      h("span", {}, vpc.name ?? (vpc.is_default ? "default" : vpc.id)), h("span.count", {}, `${vpc.details.CidrBlock} · ${vpc.region}`));
  return {
    sidebar: [h("h2", {}, "Networks"), truncated(vpcs, MOST_VPCS, "vpcs", entry)],
    content: chosen ? [questionForm(), new Picture(model, chosen, hops).draw(), answerView(model, answer)] : empty("No VPC here", h("a", { href: href({ q: null, scope: null }) }, "Show all VPCs")),
  };
}

class Picture {
  /** @param {import("./model.js").Model} model @param {Item} vpc @param {import("./reach.js").Hop[]} hops */
  constructor(model, vpc, hops) {
    this.traced = new Set(hops.map((hop) => hop.resource.id));
    this.model = model;
    this.vpc = vpc;
    const live = model.items.filter((item) => item.scope === vpc.scope && item.standing !== "gone");
    const inside = (kind) => live.filter((item) => item.kind === kind && item.details.VpcId === vpc.id);
    const placed = live.flatMap((item) => subnetsOf(item).map((subnet) => ({ subnet, item })));
    this.tenants = Map.groupBy(placed, ({ subnet }) => subnet);
    this.subnets = inside("ec2:subnet");
    this.tables = new Map(inside("ec2:route-table").flatMap((table) =>
      table.details.Associations.map((association) => [association.Main ? "main" : association.SubnetId, table])));
    this.edge = vpc.referrers.filter((item) => item.standing !== "gone" && EDGE.test(item.kind) && subnetsOf(item).length === 0);
  }

  draw() {
    const { details } = this.vpc;
    const blocks = [...details.CidrBlockAssociationSet, ...(details.Ipv6CidrBlockAssociationSet ?? [])];
    const zones = [...Map.groupBy(this.subnets, (subnet) => subnet.details.AvailabilityZone)].sort(([a], [b]) => a.localeCompare(b));
    const key = ([reach, text]) => h(`span.key.${reach}`, {}, `${reach}: ${text}`);
    return h("figure.picture", {},
      h("div.edge", {}, this.edge.map((item) => link(item, "a.chip.gateway", h("small", {}, typeName(item.kind)), shortName(item)))),
      h("div.vpc", {},
        h("h2", {}, link(this.vpc), blocks.map((block) => h("code", {}, block.CidrBlock ?? block.Ipv6CidrBlock))),
        h("div.zones", {}, zones.map(([name, subnets]) => this.zone(name, subnets)), zones.length === 0 && h("p.muted", {}, "No subnets yet."))),
      h("figcaption", {}, Object.entries(REACHES).map(key)));
  }

  /** @param {string} name @param {Item[]} subnets */
  zone(name, subnets) {
    const rank = (subnet) => Object.keys(REACHES).indexOf(this.reach(subnet));
    const sorted = subnets.toSorted((a, b) => rank(a) - rank(b));
    return h("section.zone", { "data-key": name }, h("h3", {}, name), truncated(sorted, MOST_SUBNETS, name, (subnet) => this.subnet(subnet)));
  }

  /** @param {Item} subnet */
  subnet(subnet) {
    const tenants = (this.tenants.get(subnet.id) ?? []).map(({ item }) => item);
    tenants.sort((a, b) => this.traced.has(b.id) - this.traced.has(a.id) || SORTS.indexOf(sortOf(a)) - SORTS.indexOf(sortOf(b)));
    const tenant = (item) => {
      const isStandby = item.details.SecondaryAvailabilityZone === subnet.details.AvailabilityZone;
      const facts = [item.details.InstanceType ?? item.details.Engine ?? typeName(item.kind), isStandby && "standby"];
      const isDown = ["failed", "stopped"].includes(status(item));
      return link(item, `a.chip.${sortOf(item)}.${isDown ? "down" : ""}`, h("small", {}, [...facts, isDown && status(item)].filter(Boolean).join(" · ")), shortName(item));
    };
    const reach = this.reach(subnet);
    return h(`article.subnet.${reach}`, { "data-key": subnet.id },
      h("h4", {}, link(subnet), h("span", {}, h("code", {}, subnet.details.CidrBlock ?? "IPv6 only"), h("span.reach", { title: REACHES[reach] }, reach))),
      h("div.chips", {}, truncated(tenants, MOST_TENANTS, subnet.id, tenant)),
      h("ul.routes", {}, this.routes(subnet).map((route) => this.route(route))));
  }

  /** @param {Record<string, string>} route */
  route(route) {
    const id = TARGETS.map((name) => route[name]).find(Boolean);
    const target = this.model.named(this.vpc, id ?? "");
    return h(`li.${route.State === "blackhole" ? "down" : ""}`, {},
      h("code", {}, route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId),
      " → ", target ? link(target, "a", shortName(target)) : id, route.State === "blackhole" && " (blackhole)");
  }

  /** @param {Item} subnet @returns {Record<string, string>[]} */
  routes(subnet) {
    const table = this.tables.get(subnet.id) ?? this.tables.get("main");
    return (table?.details.Routes ?? []).filter((route) => route.GatewayId !== "local");
  }

  /** @param {Item} subnet */
  reach(subnet) {
    const active = this.routes(subnet).filter((route) => route.State !== "blackhole");
    if (active.some((route) => route.GatewayId?.startsWith("igw-"))) return "public";
    // A default route may come in two halves.
    const isDefault = (route) => /\/[01]$/.test(route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? "");
    return active.some(isDefault) ? "private" : "isolated";
  }
}

/** The subnets in which something runs. @param {Item} item @returns {string[]} */
function subnetsOf({ kind, details }) {
  if (details.DBInstanceIdentifier && details.DBSubnetGroup?.Subnets) {
    const inZone = (zone) => details.DBSubnetGroup.Subnets.find((subnet) => subnet.SubnetAvailabilityZone?.Name === zone);
    return [details.AvailabilityZone, details.SecondaryAvailabilityZone].flatMap((zone) => inZone(zone)?.SubnetIdentifier ?? []);
  }
  if (kind === "ec2:vpc-endpoint") return details.SubnetIds ?? [];
  if (kind === "elasticloadbalancing:loadbalancer") return details.AvailabilityZones.map((zone) => zone.SubnetId);
  return /^ec2:(instance|nat-?gateway)$|:mount-target$/.test(kind) && details.SubnetId ? [details.SubnetId] : [];
}

/** @param {Item} item */
const shortName = (item) => item.name ?? item.details.ServiceName?.split(".").slice(3).join(".") ?? item.id;

/** @param {Item} item */
const sortOf = ({ kind }) => (kind === "ec2:instance" ? "machine" : kind.startsWith("rds:") ? "database" : "gateway");
