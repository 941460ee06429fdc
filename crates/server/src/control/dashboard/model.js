// The resources as the server lists them, indexed for the views.

import { h, href } from "./dom.js";

/**
 * @typedef {object} Item
 * @property {string} account
 * @property {string} region
 * @property {string} kind Such as `ec2:vpc`.
 * @property {string} id
 * @property {string | null} name
 * @property {"owned" | "provided" | "gone"} standing
 * @property {boolean} is_default
 * @property {boolean} is_pristine
 * @property {Record<string, string>} tags
 * @property {[string, string][]} links
 * @property {Record<string, any>} details
 * @property {string} scope `account/region`.
 * @property {string} key Unique among all items.
 * @property {Item[]} referrers
 * @property {string} [text] What a search looks through.
 */

const collator = new Intl.Collator("en", { numeric: true });

export class Model {
  /** @param {Item[]} items */
  constructor(items) {
    this.items = items;
    for (const item of items) {
      item.scope = `${item.account}/${item.region}`;
      item.key = `${item.scope}/${item.kind}/${item.id}`;
      item.referrers = [];
    }
    const rank = (item) => (item.name ? 0 : 1);
    items.sort((a, b) => collator.compare(a.kind, b.kind) || rank(a) - rank(b) || collator.compare(label(a), label(b)));
    this.byKey = new Map(items.map((item) => [item.key, item]));
    this.byId = Map.groupBy(items, (item) => item.id);
    this.byArn = new Map(items.flatMap((item) => (ownArn(item) ? [[ownArn(item), item]] : [])));
    for (const item of items) for (const target of this.targets(item)) target.referrers.push(item);
  }

  /** @param {{account: string, region: string}} from @param {string} kind @param {string} id @returns {Item | undefined} */
  find({ account, region }, kind, id) {
    return this.byKey.get(`${account}/${region}/${kind}/${id}`) ?? this.byKey.get(`${account}/global/${kind}/${id}`);
  }

  /** @param {Item} item @returns {Item[]} */
  targets(item) {
    return item.links.flatMap(([kind, id]) => this.find(item, kind, id) ?? []);
  }

  /** The resource that a text names by its ARN or its generated ID. @param {Item} from @param {string} text */
  named(from, text) {
    const candidates = /-[0-9a-f]{8,}$/.test(text) ? this.byId.get(text) : undefined;
    return this.byArn.get(text) ?? candidates?.find((it) => it.scope === from.scope) ?? candidates?.[0];
  }
}

/** @param {Item} item */
export const label = (item) => item.name ?? item.id;

/** The types that AWS abbreviates in ARNs. */
const SPELLED_OUT = new Map(Object.entries({
  "auto-backup": "automated backup", "cluster-pg": "cluster parameter group", db: "db instance",
  es: "event subscription", natgateway: "nat gateway", og: "option group", pg: "parameter group",
  subgrp: "subnet group", subnetgroup: "subnet group",
  autoScalingGroup: "Auto Scaling group", launchConfiguration: "launch configuration", lifecycleHook: "lifecycle hook",
  scalingPolicy: "scaling policy", scheduledUpdateGroupAction: "scheduled action", loadbalancer: "load balancer",
  targetgroup: "target group", truststore: "trust store", hostedzone: "hosted zone", rrset: "record",
  healthcheck: "health check", delegationset: "delegation set", queryloggingconfig: "query log",
  cidrcollection: "cidr collection", mfa: "MFA device",
}));

/** Other words by which a search finds a kind. */
const ALSO_CALLED = new Map(Object.entries({
  "ec2:elastic-ip": "eip", "ec2:image": "ami", "ec2:instance": "machine server", "ec2:network-acl": "nacl",
  "ec2:volume": "disk ebs", "rds:cluster": "database", "rds:db": "database",
  "autoscaling:autoScalingGroup": "asg", "elasticfilesystem:file-system": "efs",
  "elasticloadbalancing:loadbalancer": "alb nlb elb", "route53:hostedzone": "dns", "route53:rrset": "dns",
}));

/** @param {string} kind */
export function typeName(kind) {
  const type = kind.split(":").at(-1);
  return (SPELLED_OUT.get(type) ?? type.replaceAll("-", " ")).replace(/\b(acl|cidr|db|dhcp|ip|nat|vpc|vpn)\b/g, (word) => word.toUpperCase());
}

/** Whether every word occurs in what `text` gives. @param {string} query @returns {(text: () => string) => boolean} */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text().includes(word));
}

/** @param {Item} item */
export function searchText(item) {
  const values = (json) => (json && typeof json === "object" ? Object.values(json).flatMap(values) : [json]);
  const tags = () => Object.entries(item.tags).map(([key, value]) => `${key}=${value}`);
  const labels = () => [typeName(item.kind), ALSO_CALLED.get(item.kind), summary(item), item.scope, item.is_default ? "default" : ""];
  return (item.text ??= values([item.kind, item.id, tags(), labels(), item.details]).join(" ").toLowerCase());
}

/** The items with those first whose ID or name is the query, and then those in whose it occurs. @param {Item[]} items @param {string} query */
export function ranked(items, query) {
  const wanted = query.trim().toLowerCase();
  const rank = (item) => {
    const names = [item.id, label(item)].map((name) => name.toLowerCase());
    return names.includes(wanted) ? 0 : names.some((name) => name.includes(wanted)) ? 1 : 2;
  };
  const groups = Map.groupBy(items, rank);
  return [0, 1, 2].flatMap((it) => groups.get(it) ?? []);
}

/** @param {Item} item @returns {string | undefined} */
export function status({ details }) {
  const state = details.State ?? details.Status ?? details.DBInstanceStatus ?? details.KeyState;
  return state?.Name ?? state?.Code ?? state;
}

/** The few facts that tell a resource from its siblings. @param {Item} item */
export function summary({ details: it }) {
  const ports = it.FromPort > 0 && (it.FromPort === it.ToPort ? it.FromPort : `${it.FromPort}–${it.ToPort}`);
  const facts = [
    it.IsEgress !== undefined && `${it.IsEgress ? "out" : "in"} ${it.IpProtocol === "-1" ? "all" : it.IpProtocol} ${ports || ""}`,
    it.CidrBlock ?? it.CidrIpv4 ?? it.CidrIpv6,
    it.InstanceType ?? it.DBInstanceClass ?? it.ServiceName,
    it.Engine && `${it.Engine} ${it.EngineVersion ?? ""}`,
    it.Size && `${it.Size} GiB ${it.VolumeType ?? ""}`,
    it.PublicIp ?? it.PrivateIpAddress,
    it.Routes && `${it.Routes.length} route${it.Routes.length === 1 ? "" : "s"}`,
    it.AvailabilityZone ?? it.Placement?.AvailabilityZone,
  ].filter(Boolean);
  return facts.map((fact) => String(fact).trim()).join(" · ") || (it.Description ?? "");
}

/** A link that opens a resource's details. @param {Item} item @param {string} tag @param {...import("./dom.js").Child} content */
export function link(item, tag = "a", ...content) {
  return h(tag, { href: href({ open: item.key }), "data-key": item.key }, content.length ? content : label(item));
}

/** @param {Item} item */
function ownArn({ id, details }) {
  const isOwn = (value) => typeof value === "string" && value.startsWith("arn:") && value.toLowerCase().endsWith(id.toLowerCase());
  return Object.values(details).find(isOwn);
}
